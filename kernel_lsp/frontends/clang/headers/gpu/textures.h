// Reads and writes through texture and surface objects.
#pragma once

#ifdef __HIP__
#define __KLSP_TEXTURE hipTextureObject_t
#define __KLSP_SURFACE hipSurfaceObject_t
#else
#define __KLSP_TEXTURE cudaTextureObject_t
#define __KLSP_SURFACE cudaSurfaceObject_t
#endif

// An opaque call, so that the optimizer assumes nothing of the texel.
__device__ void __klsp_access_texel(void *texel);

#define __KLSP_FETCH(name, Object)                                                                                     \
  template <class T, class... At> __KLSP_DEVICE void name(T *texel, Object image, At... at) {                          \
    __klsp_access_texel(texel);                                                                                        \
  }                                                                                                                    \
  template <class T, class... At> __KLSP_DEVICE T name(Object image, At... at) {                                       \
    T texel;                                                                                                           \
    __klsp_access_texel(&texel);                                                                                       \
    return texel;                                                                                                      \
  }
#define __KLSP_IMAGE(shape)                                                                                            \
  __KLSP_FETCH(tex##shape, __KLSP_TEXTURE) __KLSP_FETCH(tex##shape##Lod, __KLSP_TEXTURE)                               \
  __KLSP_FETCH(surf##shape##read, __KLSP_SURFACE)                                                                      \
  template <class T, class... At> __KLSP_DEVICE void surf##shape##write(T texel, __KLSP_SURFACE image, At... at) {     \
    __klsp_access_texel(&texel);                                                                                       \
  }
__KLSP_IMAGE(1D) __KLSP_IMAGE(2D) __KLSP_IMAGE(3D) __KLSP_IMAGE(1DLayered) __KLSP_IMAGE(2DLayered) __KLSP_IMAGE(Cubemap)
__KLSP_FETCH(tex1Dfetch, __KLSP_TEXTURE) __KLSP_FETCH(tex2Dgather, __KLSP_TEXTURE)
