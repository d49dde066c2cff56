// Copies between an array and an app's texture. The crate puts a version and its spellings first.
uniform sampler2D source;
// Whether to undo sRGB decoding after sampling, to undo the encoding that the target will do, and
// to write whole bytes that survive a driver that truncates.
uniform bvec3 steps;
IN vec2 tex_coord;

void main() {
    vec4 texel = SAMPLE(source, tex_coord);
    vec3 c = texel.rgb;
    if (steps.x) texel.rgb = mix(12.92 * c, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, c));
    if (steps.y) texel.rgb = mix(c / 12.92, pow(max(c + 0.055, 0.0) / 1.055, vec3(2.4)), step(0.04045, c));
    if (steps.z) texel = (floor(texel * 255.0 + 0.5) + 0.25) / 255.0;
    COLOR = texel;
}
