#include "cases.h"

__constant__ int factors[4];
__device__ int total = 5;
__managed__ int visits = 40;

__global__ void add_one(int *values) {
    values[threadIdx.x] += 1;
}

__global__ void use_variables() {
    total += factors[2] * factors[3];
    visits++;
}

__global__ void sample_2d(cudaTextureObject_t texture, float x, float y, float *result) {
    *result = tex2D<float>(texture, x, y);
}

__global__ void sample_layer(cudaTextureObject_t texture, float x, int layer, float *result) {
    *result = tex1DLayered<float>(texture, x, layer);
}

__global__ void index_1d(cudaTextureObject_t texture, int index, int *result) {
    *result = tex1Dfetch<int2>(texture, index).y;
}

CASE(kernels_reach_pinned_and_managed_memory) {
    int *pinned, *mapped, *managed;
    OK(cudaHostAlloc(&pinned, 128, cudaHostAllocMapped));
    OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
    OK(cudaMallocManaged(&managed, 128));
    for (int round = 0; round < 2; round++) {
        pinned[31] = 10 * round, managed[31] = 20 * round;
        add_one<<<1, 32>>>(mapped);
        add_one<<<1, 32>>>(managed);
        OK(cudaDeviceSynchronize());
        EXPECT_EQUAL(pinned[31], 10 * round + 1);
        EXPECT_EQUAL(managed[31], 20 * round + 1);
    }
    EXPECT_EQUAL(cudaFree(pinned), cudaErrorInvalidValue);
    OK(cudaFreeHost(pinned));
    OK(cudaFree(managed));
}

CASE(variables_are_found_by_their_symbols) {
    const int two[] = {6, 7};
    int result;
    size_t bytes;
    OK(cudaMemcpyToSymbol(factors, two, sizeof two, 2 * sizeof(int)));
    visits++;
    use_variables<<<1, 1>>>();
    OK(cudaMemcpyFromSymbol(&result, total, sizeof result));
    EXPECT_EQUAL(result, 5 + 6 * 7);
    EXPECT_EQUAL(visits, 42);
    OK(cudaMemcpyFromSymbol(&result, visits, sizeof result));
    EXPECT_EQUAL(result, 42);
    OK(cudaGetSymbolSize(&bytes, factors));
    EXPECT_EQUAL(bytes, 16);
    EXPECT_EQUAL(cudaMemcpyToSymbol(factors, two, sizeof two, 3 * sizeof(int)), cudaErrorInvalidValue);
    EXPECT_EQUAL(cudaMemcpyToSymbol(result, two, 4), cudaErrorInvalidSymbol);
    OK(cudaDeviceReset());
    OK(cudaMemcpyFromSymbol(&result, total, sizeof result));
    EXPECT_EQUAL(result, 5);
    EXPECT_EQUAL(visits, 40);
}

CASE(a_pointer_knows_its_kind) {
    int own[4], *pinned, *managed, *device = on_device<int>(4);
    OK(cudaMallocHost(&pinned, 16));
    OK(cudaMallocManaged(&managed, 16));
    const void *pointers[] = {own, pinned + 3, device + 3, managed + 3, &visits};
    const int types[] = {cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice,
                         cudaMemoryTypeManaged, cudaMemoryTypeManaged};
    cudaPointerAttributes attributes;
    for (int i = 0; i < 5; i++) {
        OK(cudaPointerGetAttributes(&attributes, pointers[i]));
        EXPECT_EQUAL(attributes.type, types[i]);
    }
    OK(cudaHostRegister(own, sizeof own, 0));
    EXPECT_EQUAL(cudaHostRegister(own + 1, 4, 0), cudaErrorHostMemoryAlreadyRegistered);
    OK(cudaHostUnregister(own));
    EXPECT_EQUAL(cudaHostUnregister(own), cudaErrorHostMemoryNotRegistered);
}

CASE(a_wrong_copy_or_free_is_refused_and_is_not_sticky) {
    int own[8] = {}, *device = on_device<int>(4);
    EXPECT_EQUAL(cudaMemcpy(device, own, 17, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    EXPECT_EQUAL(cudaMemcpy(own, device, 16, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    EXPECT_EQUAL(cudaMemcpy(own, device, 16, (cudaMemcpyKind)9), cudaErrorInvalidMemcpyDirection);
    EXPECT_EQUAL(cudaMemcpy2D(device, 4, own, 8, 8, 2, cudaMemcpyDefault), cudaErrorInvalidPitchValue);
    EXPECT_EQUAL(cudaMemset(device + 1, 0, (size_t)-1), cudaErrorInvalidValue);
    EXPECT_EQUAL(cudaFree(device + 1), cudaErrorInvalidValue);
    OK(cudaFree(device));
    EXPECT_EQUAL(cudaFree(device), cudaErrorInvalidValue);
    EXPECT_EQUAL(cudaMalloc(&device, (size_t)-1), cudaErrorMemoryAllocation);
    EXPECT_EQUAL(cudaMalloc(&device, (size_t)17 << 30), cudaErrorMemoryAllocation);
    EXPECT_EQUAL(cudaPeekAtLastError(), cudaErrorMemoryAllocation);
    EXPECT_EQUAL(cudaGetLastError(), cudaErrorMemoryAllocation);
    OK(cudaGetLastError());
}

CASE(free_memory_follows_allocations) {
    size_t before, during, after, whole;
    void *address;
    cudaMemPool_t pool;
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    OK(cudaMemPoolTrimTo(pool, 0));
    OK(cudaMemGetInfo(&before, &whole));
    OK(cudaMallocAsync(&address, 1 << 30, 0));
    OK(cudaMemGetInfo(&during, &whole));
    OK(cudaFreeAsync(address, 0));
    OK(cudaStreamSynchronize(0));
    OK(cudaMemGetInfo(&after, &whole));
    EXPECT_EQUAL(whole, (size_t)16 << 30);
    EXPECT_EQUAL(before - during, 1 << 30);
    EXPECT_EQUAL(after, before);
}

CASE(a_box_goes_through_pitched_memory_and_an_array) {
    short in[4][5][6], out[2][2][3];
    for (int i = 0; i < 120; i++)
        (&in[0][0][0])[i] = (short)i;
    cudaPitchedPtr pitched;
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<short>();
    OK(cudaMalloc3D(&pitched, make_cudaExtent(12, 5, 4)));
    OK(cudaMalloc3DArray(&array, &format, make_cudaExtent(6, 5, 4)));
    cudaMemcpy3DParms up = {}, across = {}, down = {};
    up.kind = across.kind = down.kind = cudaMemcpyDefault;
    up.srcPtr = make_cudaPitchedPtr(in, 12, 6, 5), up.dstPtr = pitched, up.extent = make_cudaExtent(12, 5, 4);
    OK(cudaMemcpy3D(&up));
    OK(cudaMemset2D((char *)pitched.ptr + 15 * pitched.pitch, pitched.pitch, 0xFF, 4,
                    4)); /* slice 3, x < 2, y < 4 */
    across.srcPtr = pitched, across.dstArray = array, across.extent = make_cudaExtent(6, 5, 4);
    OK(cudaMemcpy3D(&across));
    down.srcArray = array, down.srcPos = make_cudaPos(1, 3, 2);
    down.dstPtr = make_cudaPitchedPtr(out, 6, 3, 2), down.extent = make_cudaExtent(3, 2, 2);
    OK(cudaMemcpy3D(&down));
    for (int i = 0; i < 12; i++) {
        int z = i / 6, y = i / 3 % 2, x = i % 3;
        EXPECT_EQUAL(out[z][y][x], z == 1 && y == 0 && x == 0 ? -1 : in[z + 2][y + 3][x + 1]);
    }
    down.srcPos.x = 4;
    EXPECT_EQUAL(cudaMemcpy3D(&down), cudaErrorInvalidValue);
    OK(cudaFreeArray(array));
}

CASE(textures_read_arrays_and_memory) {
    const float texels[2][2] = {{1, 3}, {5, 11}};
    float *result = on_device<float>(1);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    OK(cudaMallocArray(&resource.res.array.array, &format, 2, 2));
    OK(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels, 8, 8, 2, cudaMemcpyHostToDevice));
    sampling.filterMode = cudaFilterModeLinear;
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, NULL));
    sample_2d<<<1, 1>>>(texture, 1, 1, result);
    EXPECT_EQUAL(fetch(result), (1 + 3 + 5 + 11) / 4.0);
    sample_2d<<<1, 1>>>(texture, 2.5f, 0.5f,
                        result); /* unnormalized coordinates clamp, though the mode is wrap */
    OK(cudaDestroyTextureObject(texture));
    EXPECT_EQUAL(fetch(result), 3);

    cudaMemcpy3DParms up = {};
    up.extent = make_cudaExtent(2, 1, 2), up.srcPtr = make_cudaPitchedPtr((void *)texels, 8, 2, 1),
    up.kind = cudaMemcpyDefault;
    OK(cudaMalloc3DArray(&up.dstArray, &format, make_cudaExtent(2, 0, 2), cudaArrayLayered));
    OK(cudaMemcpy3D(&up));
    resource.res.array.array = up.dstArray;
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, NULL));
    sample_layer<<<1, 1>>>(texture, 1, 1, result);
    EXPECT_EQUAL(fetch(result), (5 + 11) / 2.0);

    const int pairs[] = {1, 2, 3, 4};
    int *linear = on_device<int>(5);
    OK(cudaMemcpy(linear, pairs, sizeof pairs, cudaMemcpyDefault));
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {linear, cudaCreateChannelDesc<int2>(), sizeof pairs};
    sampling = {};
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, NULL));
    index_1d<<<1, 1>>>(texture, 1, linear + 4);
    EXPECT_EQUAL(fetch(linear + 4), 4);
    sampling.readMode = cudaReadModeNormalizedFloat;
    EXPECT_EQUAL(cudaCreateTextureObject(&texture, &resource, &sampling, NULL), cudaErrorInvalidNormSetting);
}

__global__ void sample_cube(cudaTextureObject_t texture, float3 toward, int layer, float *result) {
    *result = texCubemapLayered<float>(texture, toward.x, toward.y, toward.z, layer);
}

CASE(a_cubemap_has_six_faces_for_each_layer) {
    const float faces[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    float *result = on_device<float>(1);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMemcpy3DParms up = {};
    up.extent = make_cudaExtent(1, 1, 12), up.srcPtr = make_cudaPitchedPtr((void *)faces, 4, 1, 1),
    up.kind = cudaMemcpyDefault;
    EXPECT_EQUAL(cudaMalloc3DArray(&up.dstArray, &format, up.extent, cudaArrayCubemap),
                 cudaErrorInvalidValue);
    OK(cudaMalloc3DArray(&up.dstArray, &format, up.extent, cudaArrayCubemap | cudaArrayLayered));
    OK(cudaMemcpy3D(&up));
    cudaResourceDesc resource = {};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    resource.res.array.array = up.dstArray;
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, NULL));
    sample_cube<<<1, 1>>>(texture, {0.25f, -1, 0.5f}, 1, result);
    EXPECT_EQUAL(fetch(result), 6 + 3); /* faces go +x, -x, +y, -y, +z, -z */
}
