data { int N; vector[N] y; matrix[N, 3] X; array[N] int flag; array[N] int group; }
parameters { vector[4] w; real<lower=0> s; }
model {
  vector[N] e;
  for (t in 1:N) e[t] = y[t] - (t > 2 ? w[1] * e[t - 1] + w[2] * e[t - 2] : 0);
  for (t in 2:N) e[t] ~ normal(e[t - 1], s);
  target += e[N] + e[5] + dot_self(e[3:]);
}
