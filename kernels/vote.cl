// Turns a head's cells into votes. Twin: Proposer::vote in cpu/propose.rs.

inline float head_output(global const float4 *cell, int plane, int channels,
                         global const float *head, int index)
{
    global const float4 *weights = (global const float4 *)(head + index * channels);
    float4 sum = 0.0f;
    for (int group = 0; group < channels / 4; group++) sum += weights[group] * cell[group * plane];
    return head[HEAD_OUTPUTS * channels + index] + sum.x + sum.y + sum.z + sum.w;
}

// One work-item per cell of a tile's core; surplus items write nothing.
// features: a slot (see convolve.cl), in which the tile of `size` cells starts at cell `first`.
// head:     weights as [output][channel], then the biases.
// core:     left, top, right and bottom, in cells of the tile, which lies at `origin` in its level.
// radii:    the least and the first too large, in frame pixels.
// votes:    x, y, radius, two terms of stretch, score and blur, in no particular order.
// count:    keeps counting past `capacity`, so the host learns how much room it needs.
kernel void vote(global const float4 *features, int first, int2 size, int channels,
                 global const float *head, int4 core, int2 origin, float cell_size, float shrink,
                 float2 radii, global float *votes, uint capacity, global uint *count)
{
    const int2 at = core.xy + (int2)(get_global_id(0), get_global_id(1));
    if (any(at >= core.zw)) return;
    const int plane = (size.x + 2) * (size.y + 2);
    global const float4 *cell = features + first * (channels / 4) + (at.y + 1) * (size.x + 2) + at.x + 1;

    const float logit = head_output(cell, plane, channels, head, 0);
    if (!(logit > VOTE_LOGIT)) return;
    float outputs[HEAD_OUTPUTS];
    for (int index = 1; index < HEAD_OUTPUTS; index++)
        outputs[index] = head_output(cell, plane, channels, head, index);
    const float radius = RADIUS_IN_CELLS * exp(outputs[3]) * cell_size;
    if (!(radius >= radii.x && radius < radii.y)) return;

    const uint place = atomic_inc(count);
    if (place >= capacity) return;
    const float2 centre = convert_float2(origin + at) + 0.5f + (float2)(outputs[1], outputs[2]);
    global float *own = votes + 7 * place;
    vstore4((float4)(centre * cell_size, radius, outputs[4]), 0, own);
    vstore3((float3)(outputs[5], 1.0f / (1.0f + exp(-logit)), exp(outputs[6]) * shrink), 0, own + 4);
}
