// Stands in for the common ones of CUDA's constants.
#pragma once

#define CUDART_INF __builtin_inf()
#define CUDART_INF_F ((float)CUDART_INF)
#define CUDART_NAN __builtin_nan("")
#define CUDART_NAN_F ((float)CUDART_NAN)
#define CUDART_PI 3.141592653589793
#define CUDART_PI_F ((float)CUDART_PI)
#define CUDART_PIO2 1.5707963267948966
#define CUDART_PIO2_F ((float)CUDART_PIO2)
#define CUDART_PIO4 0.7853981633974483
#define CUDART_PIO4_F ((float)CUDART_PIO4)
#define CUDART_SQRT_TWO 1.4142135623730951
#define CUDART_SQRT_TWO_F ((float)CUDART_SQRT_TWO)
#define CUDART_SQRT_HALF 0.7071067811865476
#define CUDART_SQRT_HALF_F ((float)CUDART_SQRT_HALF)
#define CUDART_LN2 0.6931471805599453
#define CUDART_LN2_F ((float)CUDART_LN2)
#define CUDART_L2E 1.4426950408889634
#define CUDART_L2E_F ((float)CUDART_L2E)
