// Frame to grey levels, and grey levels to the network's input.
// Twin: cpu/prepare.rs. Greys are integers from 0 to 65535, so the twins agree exactly.

inline float read_sample(global const uchar *samples, int sample_bytes, int index)
{
    if (sample_bytes == 1) return samples[index];
    if (sample_bytes == 2) return ((global const ushort *)samples)[index];
    return ((global const float *)samples)[index];
}

// One work-item per pixel of a run of `count`; surplus items write nothing.
// samples: the run, with 1 or 3 channels of uchar, ushort or float.
// weights: red, green and blue, then an offset.
// plane:   the whole picture, in which the run starts at `first`.
kernel void grey(global const uchar *samples, int sample_bytes, int channels, float4 weights,
                 global ushort *plane, int first, int count)
{
#pragma OPENCL FP_CONTRACT OFF
    const int pixel = get_global_id(0);
    if (pixel >= count) return;
    float value = read_sample(samples, sample_bytes, pixel * channels) * weights.x + weights.w;
    if (channels == 3) {
        value += read_sample(samples, sample_bytes, pixel * 3 + 1) * weights.y;
        value += read_sample(samples, sample_bytes, pixel * 3 + 2) * weights.z;
    }
    // Adding 2^23 rounds to nearest and leaves the integer in the low bits.
    plane[first + pixel] = (ushort)as_uint(clamp(value, 0.0f, 65535.0f) + 8388608.0f);
}

// One work-item per pixel. A gain of UNIT_GAIN leaves it as it is.
kernel void flatten(global ushort *plane, global const ushort *gains, int count)
{
    const int pixel = get_global_id(0);
    if (pixel < count) plane[pixel] = min(((uint)plane[pixel] * gains[pixel] + UNIT_GAIN / 2) / UNIT_GAIN, 65535u);
}

// One work-item per pixel of `small`, the rounded mean of SHRINK x SHRINK. The edge repeats.
kernel void shrink(global const ushort *large, int2 size, global ushort *small)
{
    const int2 small_size = (size + SHRINK - 1) / SHRINK;
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (any(at >= small_size)) return;
    uint sum = SHRINK * SHRINK / 2;
    for (int y = 0; y < SHRINK; y++)
        for (int x = 0; x < SHRINK; x++) {
            const int2 from = min(at * SHRINK + (int2)(x, y), size - 1);
            sum += large[from.y * size.x + from.x];
        }
    small[at.y * small_size.x + at.x] = sum / (SHRINK * SHRINK);
}

// The sum over a work-group of GROUP items, a power of two. All of them must call it.
inline ulong2 group_sum(ulong2 value, local ulong2 *sums)
{
    const int item = get_local_id(0);
    sums[item] = value;
    for (int gap = GROUP / 2; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < gap) sums[item] += sums[item + gap];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return sums[0];
}

// Each work-group writes the sum and the sum of squares of its share of `plane`.
kernel void moments(global const ushort *plane, int count, global ulong2 *parts)
{
    local ulong2 sums[GROUP];
    const int groups = get_num_groups(0), share = (count + groups - 1) / groups;
    const int first = get_group_id(0) * share, end = min(first + share, count);
    ulong sum = 0, squares = 0;
    for (int pixel = first + get_local_id(0); pixel < end; pixel += GROUP) {
        const uint value = plane[pixel];
        sum += value;
        squares += value * value;
    }
    const ulong2 total = group_sum((ulong2)(sum, squares), sums);
    if (get_local_id(0) == 0) parts[get_group_id(0)] = total;
}

// One work-group turns the parts into the mean and the gain that `cut` applies.
kernel void scaling(global const ulong2 *parts, int part_count, int count, global float2 *result)
{
    local ulong2 sums[GROUP];
    ulong2 total = 0;
    for (int part = get_local_id(0); part < part_count; part += GROUP) total += parts[part];
    total = group_sum(total, sums);
    if (get_local_id(0) != 0) return;
    // Doubles are optional in OpenCL, so the large terms cancel in integers first.
    const ulong whole = total.x / count;
    const float fraction = (float)(total.x - whole * count) / count;
    const ulong squares = total.y + whole * whole * count - 2 * whole * total.x;
    const float deviation = sqrt(fmax((float)squares / count - fraction * fraction, 0.0f));
    *result = (float2)(whole + fraction, 1.0f / (deviation + CONTRAST_FLOOR));
}

// One work-item per pixel of a tile, which starts at `origin` in `plane`. The edge repeats.
// input: the network's first slot (see convolve.cl), in which the tile starts at cell `first`.
//        Each cell holds a square of PATCH x PATCH pixels, row by row.
kernel void cut(global const ushort *plane, int2 size, global const float2 *scale, int2 origin,
                int2 tile, global float *input, int first)
{
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (any(at >= tile)) return;
    const int2 from = min(origin + at, size - 1);
    const float value = plane[from.y * size.x + from.x];
    enum { CHANNELS = PATCH * PATCH, LANES = CHANNELS < 4 ? 1 : 4 };
    const int2 cell = at / PATCH + 1, cells = tile / PATCH + 2;
    const int channel = at.y % PATCH * PATCH + at.x % PATCH;
    const int place = first * (CHANNELS / LANES) + (channel / LANES * cells.y + cell.y) * cells.x + cell.x;
    input[place * LANES + channel % LANES] = (value - scale->x) * scale->y;
}

// One work-item per word. Drivers' own fills differ widely in speed.
kernel void zero(global uint *words, int count)
{
    if (get_global_id(0) < count) words[get_global_id(0)] = 0;
}
