// Finds the outer edge in a rim's mean profile, by fitting a blurred ring.
// Twin: cpu/ring.rs, which documents the model and its unknowns.

#define RING_UNKNOWNS 7

// Gauss-Jordan on `count` rows of `count` + 1 entries, the last being the right-hand side.
inline void solve(float *system, const int count, float *result)
{
#define AT(row, column) system[(row) * (count + 1) + (column)]
#pragma unroll
    for (int i = 0; i < count; i++)
#pragma unroll
        for (int row = 0; row < count; row++) {
            const float factor = row == i ? 0.0f : AT(row, i) / AT(i, i);
#pragma unroll
            for (int column = 0; column <= count; column++) AT(row, column) -= factor * AT(i, column);
        }
#pragma unroll
    for (int i = 0; i < count; i++) result[i] = AT(i, count) / AT(i, i);
#undef AT
}

inline float rim_width(local const float *samples)
{
    const float edge_slope = samples[SLOPES / 2 + 1] - samples[SLOPES / 2 - 1];
    float steepest = -RING_LEAST_INNER_SLOPE * edge_slope * edge_slope, width = SLOPES / 2;
    for (int index = 1; index < SLOPES / 2 - 1; index++) {
        const float slope = (samples[index + 1] - samples[index - 1]) * edge_slope;
        if (slope < steepest) {
            steepest = slope;
            width = SLOPES / 2 - index;
        }
    }
    return width;
}

inline float outer_edge(local const float *samples, float step, float radius, float guessed_edge, float blur)
{
    enum { N = RING_UNKNOWNS };
    float darkest = MAXFLOAT, brightest = -MAXFLOAT, weights[SLOPES + 1], freedom = 0.0f;
    for (int index = 0; index <= SLOPES; index++) {
        const float place = index - SLOPES / 2, far = place / (place > 0.0f ? RING_OUTER_REACH : RING_INNER_REACH);
        darkest = fmin(darkest, samples[index]);
        brightest = fmax(brightest, samples[index]);
        weights[index] = place * step > -radius ? exp(-0.5f * far * far) : 0.0f;
        freedom += weights[index];
    }
    freedom = fmax(freedom - 4.0f, 1.0f);
    blur = fmax(blur, RING_LEAST_BLUR);
    const float gain = 1.0f / (brightest - darkest + 1e-6f);
    const float error = NETWORK_ERROR + NETWORK_ERROR_SHARE * radius + NETWORK_ERROR_BLUR * blur;
    const float apart = step * rim_width(samples);
    const float first[N] = { fmin(fmax(guessed_edge, -blur), 0.5f * blur), log(blur), 
                             log(fmax(apart - 1.2f * blur, 0.5f * apart)), 0, 0, 0, 0 };
    const float holds[N] = { 1.0f / (error * error), 0.5f, 12.0f, 1e-3f, 0.25f, 0.25f, 8.0f };
    const float most[N] = { step, 0.5f, 0.5f, 9.0f, 9.0f, 9.0f, 0.5f };
    float now[N] = { fmin(blur * blur / (2.0f * radius), 0.5f * blur), first[1], first[2], 0, 0, 0, 0 };

    for (int round = 0; round < RING_ROUNDS; round++) {
        // Each vector holds the outer edge's value, then the inner one's.
        const float2 blurs = exp((float2)(now[1], now[1] + now[6]));
        const float width = exp(now[2]), edge = now[0] - blurs.x * blurs.x / (2.0f * radius);
        float system[N * (N + 1)] = { 0 }, squares = 0.0f, change[N];
        for (int index = 0; index <= SLOPES; index++) {
            const float2 z = ((float2)(edge, edge - width) - (index - SLOPES / 2) * step) / blurs;
            const float2 density = 0.3989423f * exp(-0.5f * fmin(z * z, 36.0f)), t = 1.0f / (1.0f + 0.33267f * fabs(z));
            const float2 tail = density * t * (0.4361836f + t * (-0.1201676f + t * 0.937298f));
            const float2 share = select(tail, 1.0f - tail, z > 0.0f), peak = (float2)(now[4], now[5]) * density;
            const float miss = (samples[index] - darkest) * gain - now[3] - now[4] * share.x - now[5] * share.y;
            const float terms[N + 1] = { peak.x / blurs.x + peak.y / blurs.y, -peak.x * z.x - peak.y * z.y,
                                         -peak.y * width / blurs.y, 1.0f, share.x, share.y, -peak.y * z.y, miss };
            squares += weights[index] * miss * miss;
#pragma unroll
            for (int entry = 0; entry < N * (N + 1); entry++)
                system[entry] += weights[index] * terms[entry / (N + 1)] * terms[entry % (N + 1)];
        }
        const float variance = RING_LEAST_VARIANCE + (round < RING_ROUNDS / 2 ? 0.0f : 3.0f * squares / freedom);
#pragma unroll
        for (int i = 0; i < N; i++) {
            system[i * (N + 1) + i] += variance * holds[i];
            system[i * (N + 1) + N] -= variance * holds[i] * (now[i] - first[i]);
        }
        solve(system, N, change);
#pragma unroll
        for (int i = 0; i < N; i++) now[i] += fmin(fmax(change[i], -most[i]), most[i]);
    }
    return now[0];
}
