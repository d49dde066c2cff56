@group(0) @binding(0) var<storage, read> input: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> output: array<vec4f>;

var<workgroup> partials: array<vec4f, 256>;

fn position(id: vec3u, groups: vec3u) -> u32 {
    return id.y * groups.x * 256u + id.x;
}

@compute @workgroup_size(256)
fn double(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let at = position(id, groups);
    output[at] = input[at] * 2.0;
}

@compute @workgroup_size(256)
fn chain(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let at = position(id, groups);
    let x = input[at];
    output[at] = sqrt(abs(x)) * sin(x) + exp(-x * x) * 0.5 + x * 2.0;
}

// Each work group adds 256 x 64 vectors into one.
@compute @workgroup_size(256)
fn sum(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    var total = vec4f();
    let first = group.x * 16384u + thread;
    let end = min(first + 16384u, arrayLength(&input));
    for (var at = first; at < end; at += 256u) {
        total += input[at];
    }
    partials[thread] = total;
    for (var width = 128u; width > 0u; width /= 2u) {
        workgroupBarrier();
        if thread < width {
            partials[thread] += partials[thread + width];
        }
    }
    if thread == 0u {
        output[group.x] = partials[0];
    }
}
