// A libEGL that asks the tests for GL functions and `eglBindAPI`. Every other symbol comes from the real libEGL,
// which this library is linked against.

void *(*glarray_test_loader)(const char *name);

void *eglGetProcAddress(const char *name) { return glarray_test_loader(name); }

unsigned eglBindAPI(unsigned api) { return ((unsigned (*)(unsigned))glarray_test_loader("eglBindAPI"))(api); }
