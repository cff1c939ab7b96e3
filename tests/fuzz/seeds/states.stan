data { int N; vector[N] y; matrix[N, 3] X; array[N] int flag; array[N] int group; }
parameters { vector[4] w; real<lower=0> s; }
transformed parameters {
  matrix<upper=100>[N, 2] a;
  a[1] = w[1:2]';
  for (t in 2:N) for (k in 1:2) a[t, k] = 0.5 * log_sum_exp(a[t - 1]) + normal_lpdf(y[t] | w[k], s);
}
model {
  vector[4] m = w;
  for (t in 4:N) m[group[t]] = 0.5 * m[group[t]] + dot_product(w[1:3], y[t - 3:t - 1]);
  target += sum(m) + sum(a[:, 2]);
}
generated quantities {
  real last = s;
  for (v in y) last = 0.9 * last + v;
}
