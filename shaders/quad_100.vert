#version 100
attribute vec2 corner;
varying vec2 tex_coord;
void main() {
    tex_coord = corner;
    gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}
