data { int N; vector[N] y; matrix[N, 3] X; array[N] int flag; array[N] int group; }
parameters { vector[4] w; real<lower=0> s; }
model {
  real h = s, lp = 0;
  for (t in 2:N) {
    if (y[t - 1] < 0) h = s + 0.5 * h + square(y[t - 1]); else if (h > 1) h *= 0.5;
    if (y[t] > 1) lp += normal_lccdf(1 | w[1], s); else lp += log1m(w[2] * t / N);
    y[t] ~ student_t(2 + s, w[group[t]], sqrt(h * s / 3));
  }
  target += lp;
}
