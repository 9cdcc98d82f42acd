// It also compiles with Thrust itself.
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

static_assert(sizeof(thrust::device_vector<int>) == 32 && sizeof(thrust::host_vector<int>) == 32, "");
static_assert(sizeof(thrust::device_ptr<int>) == 8, "");

struct Squared {
  __host__ __device__ double operator()(float x) const { return x * x; }
};
struct Product {
  __host__ __device__ float operator()(thrust::tuple<int, float> both) const {
    return thrust::get<0>(both) * thrust::get<1>(both);
  }
};

float *summarize(int n, double *sum) {
  thrust::host_vector<float> given(n, 1.0f);
  thrust::device_vector<float> values = given, totals(n);
  thrust::device_vector<int> keys(n, 0), groups(n);
  thrust::sequence(keys.begin(), keys.end());
  thrust::sort_by_key(thrust::device, keys.begin(), keys.end(), values.begin(), thrust::greater<int>());
  auto ends = thrust::reduce_by_key(keys.begin(), keys.end(), values.begin(), groups.begin(), totals.begin());
  totals.resize(ends.second - totals.begin());
  keys.erase(thrust::unique(keys.begin(), keys.end()), keys.end());
  auto both = thrust::make_zip_iterator(thrust::make_tuple(keys.begin(), values.begin()));
  auto last = thrust::transform(both, both + n, totals.begin(), Product());
  thrust::exclusive_scan(totals.begin(), last, totals.begin(), 0.0f);
  auto squares = thrust::make_transform_iterator(values.begin(), Squared());
  *sum = thrust::reduce(squares, squares + n) + thrust::reduce(thrust::device, keys.begin(), keys.end(), 0L);
  *sum += thrust::transform_reduce(values.begin(), values.end(), Squared(), 0.0, thrust::plus<double>());
  *sum += *thrust::max_element(values.begin(), values.end()) + thrust::count(keys.begin(), keys.end(), 2);
  thrust::counting_iterator<int> first(0);
  thrust::for_each(first, first + n, [=] __host__ __device__(int) {});
  given = values;
  values[0] = given[1];
  return thrust::raw_pointer_cast(values.data());
}
