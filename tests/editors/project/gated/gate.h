#define NAME early
