// A model written in the Stan language (docs/stan.md).
#include "Model.mqh"

// Far above the DLL's limit on a program, so that a wrong file is not read into memory.
#define MCMC_LARGEST_STAN_FILE 16777216

// Parameters are named as CmdStan names them: w.1, w.2, ...
class CMcmcStan : public CMcmcModel {
  private:
    bool CompileBytes(const uchar &mc_bytes[], const int mc_length) {
        return Remember("program", Check(mcmc_stan_compile(m_handle, mc_bytes, mc_length)));
    }

    bool ReadBytes(const string mc_file, const int mc_flags, uchar &mc_bytes[]) {
        ResetLastError();
        int mc_opened = FileOpen(mc_file, FILE_READ | FILE_SHARE_READ | FILE_BIN | mc_flags);
        if (mc_opened == INVALID_HANDLE)
            return Fail(StringFormat("Cannot open %s in the Files folder (error %d).", mc_file,
                                     GetLastError()));
        ulong mc_size = FileSize(mc_opened);
        bool mc_small = mc_size <= (ulong)MCMC_LARGEST_STAN_FILE;
        bool mc_read = mc_small && (ulong)FileReadArray(mc_opened, mc_bytes) == mc_size;
        FileClose(mc_opened);
        if (!mc_small)
            return Fail(mc_file + " is too large to be a Stan program.");
        return mc_read || Fail(StringFormat("Cannot read %s (error %d).", mc_file, GetLastError()));
    }

    string FromUtf16(const uchar &mc_bytes[]) {
        ushort mc_units[];
        int mc_count = ArrayResize(mc_units, ArraySize(mc_bytes) / 2 - 1);
        for (int mc_i = 0; mc_i < mc_count; mc_i++)
            mc_units[mc_i] = (ushort)(mc_bytes[2 * mc_i + 2] + 256 * mc_bytes[2 * mc_i + 3]);
        return ShortArrayToString(mc_units, 0, mc_count);
    }

  public:
    CMcmcStan() : CMcmcModel(MCMC_MODEL_STAN) {}

    bool Compile(const string mc_text) {
        uchar mc_bytes[];
        int mc_length = McmcToUtf8(mc_text, mc_bytes);
        return CompileBytes(mc_bytes, mc_length);
    }

    // Compiles a file in MQL5\Files, or in the terminals' common Files folder.
    bool Load(const string mc_file, const bool mc_common = false) {
        uchar mc_bytes[];
        if (!ReadBytes(mc_file, mc_common ? FILE_COMMON : 0, mc_bytes))
            return Remember("program", false);
        // MetaEditor's and Notepad's "Unicode".
        if (ArraySize(mc_bytes) >= 2 && mc_bytes[0] == 0xFF && mc_bytes[1] == 0xFE)
            return Compile(FromUtf16(mc_bytes));
        return CompileBytes(mc_bytes, ArraySize(mc_bytes));
    }

    // Each sets or replaces one variable of the data block.
    bool Data(const string mc_name, const double mc_value) {
        double mc_cells[1];
        mc_cells[0] = mc_value;
        return Data(mc_name, mc_cells);
    }

    bool Data(const string mc_name, const vector &mc_values) {
        double mc_cells[];
        return Pack(mc_values, mc_cells) ? Data(mc_name, mc_cells)
                                         : Remember("data " + mc_name, false);
    }

    bool Data(const string mc_name, const matrix &mc_values) {
        uchar mc_bytes[];
        int mc_length = McmcToUtf8(mc_name, mc_bytes);
        long mc_copy = 0;
        bool mc_set = Send(mc_values, MCMC_MATRIX_DATA, mc_copy) &&
                      Check(mcmc_stan_take_data(m_handle, mc_bytes, mc_length, mc_copy));
        Release(mc_copy);
        return Remember("data " + mc_name, mc_set);
    }

    // Arrays are read in memory order, whatever their series flag.
    bool Data(const string mc_name, const double &mc_values[]) {
        uchar mc_bytes[];
        int mc_length = McmcToUtf8(mc_name, mc_bytes);
        bool mc_set = Check(
            mcmc_stan_set_data(m_handle, mc_bytes, mc_length, mc_values, ArraySize(mc_values), 1));
        return Remember("data " + mc_name, mc_set);
    }

    bool Data(const string mc_name, const int &mc_values[]) {
        double mc_cells[];
        int mc_count = ArraySize(mc_values);
        if (!Reserve(mc_cells, (ulong)mc_count))
            return Remember("data " + mc_name, false);
        bool mc_reversed = ArrayGetAsSeries(mc_values);
        for (int mc_i = 0; mc_i < mc_count; mc_i++)
            mc_cells[mc_i] = mc_values[mc_reversed ? mc_count - 1 - mc_i : mc_i];
        return Data(mc_name, mc_cells);
    }
};
