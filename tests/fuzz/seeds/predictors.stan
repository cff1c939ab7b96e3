functions {
  vector smooth(vector x, real a) {
    vector[rows(x)] v;
    v[1] = 1;
    for (t in 2:rows(x)) v[t] = a * v[t - 1] + x[t];
    return v;
  }
}
data { int N; vector[N] y; matrix[N, 3] X; array[N] int flag; array[N] int group; }
transformed data { real c = mean(square(linspaced_vector(4100, 0, 1) - 1)); }
parameters { vector[4] w; real<lower=0> s; }
model {
  y ~ normal(w[group] + X * w[1:3] + c, s);
  flag ~ bernoulli_logit(w[4] + X * w[1:3]);
  flag ~ bernoulli_logit(w[1] * exp(w[2] * X[:, 2]));
  tail(y, N - 1) ~ normal(0, sqrt(head(smooth(square(y), s), N - 1)));
}
