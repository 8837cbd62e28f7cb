typedef int sample;

#define SAMPLE(j) ((j) >= 0 && (j) < n ? in[j] : 0)

__attribute__((noinline)) int nine_taps(__constant int *f, __local const sample *s)
{
    return f[0] * s[0] + f[1] * s[1] + f[2] * s[2] + f[3] * s[3] + f[4] * s[4]
         + f[5] * s[5] + f[6] * s[6] + f[7] * s[7] + f[8] * s[8];
}
