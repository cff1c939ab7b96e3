// One model of each kind, chosen by name and given the data.
#include <MCMC\MCMC.mqh>

#include "Probe.mqh"

input string Family = "linear";
input double KnownSigma = 0;

CMcmcLinear Linear;
CMcmcLogistic Logistic;
CMcmcStudent Student;
CMcmcGarch Garch;
CMcmcRegimes Regimes;
CMcmcTrades Trades;
CMcmcStan Stan;

bool Is(const string prefix) {
    return StringFind(Family, prefix) == 0;
}

CMcmcRegression *Regression() {
    if (Is("linear"))
        return GetPointer(Linear);
    if (Is("logistic"))
        return GetPointer(Logistic);
    return GetPointer(Student);
}

CMcmcModel *StanModel(const matrix &x) {
    Stan.Load("program.stan");
    Stan.Data("N", ArraySize(Y));
    Stan.Data("y", Y);
    if (Columns > 0) {
        Stan.Data("K", Columns);
        Stan.Data("X", x);
    }
    return GetPointer(Stan);
}

CMcmcModel *BuiltInModel() {
    if (Columns > 0) {
        Linear.Sigma(KnownSigma);
        Regression().Data(X, Columns, Y);
        return Regression();
    }
    Garch.StudentErrors(Family != "garch");
    Garch.Asymmetric(Is("garch_gjr"));
    Regimes.States(Is("regimes_4") ? 4 : 2);
    CMcmcReturnsModel *model = GetPointer(Trades);
    if (Is("garch"))
        model = GetPointer(Garch);
    if (Is("regimes"))
        model = GetPointer(Regimes);
    model.Data(Y);
    return model;
}

// Loading the DLL's pages is start-up, which is left out for everyone.
void StartUp(const ENUM_MCMC_ISA instructions) {
    double returns[] = {0.3, -0.1, 0.2, 0.6, -0.4};
    double ones[] = {1, 1, 1, 1, 1};
    CMcmcLinear model;
    CMcmcFit fit;
    model.Data(ones, 1, returns);
    fit.Threads(1);
    fit.InstructionSet(instructions);
    Require(fit.Run(model), "the first fit failed");
}
