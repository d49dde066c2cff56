// Built-ins on whole vectors. The file is read once for each width, from `float` to `vec4`.

float dot(genType a, genType b) { return _total(a * b); }
float length(genType v) { return sqrt(dot(v, v)); }
float distance(genType a, genType b) { return length(a - b); }
genType normalize(genType v) { return v / length(v); }
genType faceforward(genType normal, genType incident, genType reference) {
    return dot(reference, incident) < 0.0 ? normal : -normal;
}
genType reflect(genType incident, genType normal) { return incident - 2.0 * dot(normal, incident) * normal; }
genType refract(genType incident, genType normal, float ratio) {
    float along = dot(normal, incident);
    float k = 1.0 - ratio * ratio * (1.0 - along * along);
    return k < 0.0 ? genType(0.0) : ratio * incident - (ratio * along + sqrt(k)) * normal;
}
