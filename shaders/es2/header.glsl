#define ONE u[0].x
#define INFINITY u[0].y
#define NAN u[0].z
