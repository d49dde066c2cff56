#version 100
attribute vec2 corner;
varying vec2 tex_coord;
// Mesa takes gl_FragCoord to be invariant when gl_FragColor is, and then requires this.
invariant gl_Position;
void main() {
    tex_coord = corner;
    gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}
