// Built-ins that differ by the width of their vectors.

float _total(float v) { return v; }
float _total(vec2 v) { return v.x + v.y; }
float _total(vec3 v) { return v.x + v.y + v.z; }
float _total(vec4 v) { return v.x + v.y + v.z + v.w; }

bool any(bvec2 v) { return v.x || v.y; }
bool any(bvec3 v) { return v.x || v.y || v.z; }
bool any(bvec4 v) { return v.x || v.y || v.z || v.w; }
bool all(bvec2 v) { return v.x && v.y; }
bool all(bvec3 v) { return v.x && v.y && v.z; }
bool all(bvec4 v) { return v.x && v.y && v.z && v.w; }

vec3 cross(vec3 a, vec3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

vec2 _complex_product(vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
