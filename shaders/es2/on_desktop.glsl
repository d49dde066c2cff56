#version 330 core
// Makes a GLSL ES 1.00 fragment shader into one for a core profile.
#define varying in
#define texture2D texture
#define texture2DProj textureProj
#define gl_FragColor glarray_color
out vec4 glarray_color;
