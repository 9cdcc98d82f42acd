#define WIDTH int
