data { int N; vector[N] y; matrix[N, 3] X; array[N] int flag; array[N] int group; }
parameters { vector[4] w; real<lower=0> s; }
model {
  vector[N] h = rep_vector(s, N);
  for (t in 1:N - 1) if (flag[t]) h[N - t] += 0.5 * h[N - t + 1];
  for (t in 1:N) target += h[N + 1 - t] * y[t] + h[group[t]];
}
