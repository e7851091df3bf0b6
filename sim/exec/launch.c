#include "exec/launch.h"

#include "exec/lanes/library.h"

#include <stdlib.h>
#include <string.h>

/* So that the offsets in a warp's local memory fit in 32 bits. */
enum { STACK_LIMIT_BYTES = 64 << 20 };

static uint64_t constant_value(const launch *self, const ir_constant *constant, uint64_t variables_address) {
    uint64_t bits = 0;
    switch (constant->kind) {
    case CONSTANT_PARAMETER:
        memcpy(&bits, self->parameters + constant->value, type_bytes(constant->type));
        return type_extend(constant->type, bits);
    case CONSTANT_GLOBAL_ADDRESS:
        return variables_address + constant->value;
    case CONSTANT_BLOCK_SIZE:
        return self->block[constant->value];
    case CONSTANT_GRID_WORKSPACE:
        return self->grid_workspace >> constant->value;
    case CONSTANT_ENVIRONMENT:
        return self->environment.words[constant->value];
    case CONSTANT_LAUNCH_SERIAL:
        return self->serial;
    case CONSTANT_GRID_SIZE:
        return self->grid[constant->value];
    case CONSTANT_CLUSTER_SIZE:
        return self->cluster[constant->value];
    case CONSTANT_GRID_CLUSTERS:
        return self->grid[constant->value] / self->cluster[constant->value];
    case CONSTANT_CLUSTER_BLOCKS:
        return self->cluster_blocks;
    case CONSTANT_HAS_CLUSTERS:
        return self->has_clusters ? ALL_LANES : 0;
    default:
        return constant->value;
    }
}

static void fill_constants(launch *self, uint64_t variables_address) {
    memset(self->constants, 0, RESERVED_SLOTS * SLOT_BYTES);
    for (size_t i = 0; i < self->code->constants.count; i++) {
        const ir_constant *constant = &self->code->constants.items[i];
        uint64_t value = constant_value(self, constant, variables_address);
        void *lanes = self->constants + (size_t)constant->slot * SLOT_BYTES;
        if (constant->width == WIDTH_64)
            for (unsigned lane = 0; lane < WARP_LANES; lane++)
                ((uint64_t *)lanes)[lane] = value;
        else
            for (unsigned lane = 0; lane < WARP_LANES; lane++)
                ((uint32_t *)lanes)[lane] = (uint32_t)value;
    }
}

static void number_threads(launch *self) {
    for (uint32_t z = 0, thread = 0; z < self->block[2]; z++)
        for (uint32_t y = 0; y < self->block[1]; y++)
            for (uint32_t x = 0; x < self->block[0]; x++, thread++) {
                self->thread_index[0][thread] = (uint16_t)x;
                self->thread_index[1][thread] = (uint16_t)y;
                self->thread_index[2][thread] = (uint16_t)z;
            }
}

wf_dim3 cluster_shape_of(const wf_launch *request) {
    const uint32_t *required = request->kernel->cluster.required;
    wf_dim3 asked = request->cluster.shape;
    return asked.x || asked.y || asked.z ? asked : (wf_dim3){required[0], required[1], required[2]};
}

bool launch_init(launch *self, const wf_launch *request, const machine_code *code, device_state *device,
                 uint64_t variables_address, wf_error *error) {
    const wf_kernel *kernel = request->kernel;
    wf_dim3 cluster = cluster_shape_of(request);
    *self = (launch){
        .kernel = kernel,
        .code = code,
        .device = device,
        .params = &device->params,
        .memory = &device->memory,
        .grid = {request->grid.x, request->grid.y, request->grid.z},
        .block = {request->block.x, request->block.y, request->block.z},
        .cluster = {WF_MAX(cluster.x, 1), WF_MAX(cluster.y, 1), WF_MAX(cluster.z, 1)},
        .cluster_blocks = WF_MAX(cluster.x * cluster.y * cluster.z, 1),
        .has_clusters = cluster.x != 0,
        .block_threads = request->block.x * request->block.y * request->block.z,
        .block_count = (uint64_t)request->grid.x * request->grid.y * request->grid.z,
        .grid_workspace = request->grid_workspace,
        .environment = request->environment,
        .dynamic_shared_bytes = request->dynamic_shared_bytes,
        .serial = ++device->launches,
        .stack_limit_bytes = (uint32_t)WF_MIN(
            code->local_bytes + (uint64_t)kernel->stack_scale * device->stack_bytes, STACK_LIMIT_BYTES),
        .shared_bytes =
            kernel->reserved_shared_bytes + kernel->static_shared_bytes + request->dynamic_shared_bytes,
        .parameters = calloc(kernel->parameter_bytes + READ_PIECE_BYTES, 1),
        .constants =
            aligned_alloc(SLOT_BYTES, (size_t)WF_MAX(code->constant_slots, RESERVED_SLOTS) * SLOT_BYTES),
    };
    if (!self->parameters || !self->constants) {
        launch_release(self);
        return wf_fail_memory(error);
    }
    self->shared_window_bytes = (uint32_t)wf_round_up(self->shared_bytes, 256);
    self->has_ranks_in_addresses = kernel->uses_clusters && self->cluster_blocks > 1;
    self->block_warps = (uint32_t)wf_divide_up(self->block_threads, WARP_LANES);
    for (size_t i = 0; i < kernel->parameters.count; i++) {
        kernel_parameter parameter = kernel->parameters.items[i];
        memcpy(self->parameters + parameter.offset, request->arguments[i], parameter.bytes);
    }
    number_threads(self);
    fill_constants(self, variables_address);
    return true;
}

void launch_release(launch *self) {
    free(self->parameters);
    free(self->constants);
}

void launch_report_progress(const launch *self, uint64_t blocks_done, uint64_t warp_instructions) {
    const wf_device_options *options = &self->device->options;
    if (options->progress)
        options->progress(options->context, self->kernel->name, blocks_done, self->block_count,
                          warp_instructions);
}

static void place_in_grid(block *self, const launch *owner, uint64_t number) {
    uint32_t in_cluster = self->rank = (uint32_t)(number % owner->cluster_blocks);
    number /= owner->cluster_blocks;
    for (unsigned axis = 0; axis < WF_COUNT(self->index); axis++) {
        uint32_t size = owner->cluster[axis], clusters = owner->grid[axis] / size;
        self->index[axis] = (uint32_t)(number % clusters) * size + in_cluster % size;
        number /= clusters;
        in_cluster /= size;
    }
}

void block_start(block *self, const launch *owner, uint64_t number) {
    self->launch = owner;
    place_in_grid(self, owner, number);
    self->shared_span = (memory_span){owner->has_ranks_in_addresses ? self->rank << PEER_SHIFT : 0,
                                      owner->shared_bytes, SPACE_SHARED, NULL};
    self->suspended = self->cluster_openings = 0;
    memset(self->cluster_arrivals, 0, sizeof self->cluster_arrivals);
    self->live_warps = owner->block_warps;
    self->barriers_in_use = 0;
    memset(self->barriers, 0, sizeof self->barriers);
    memset(self->lanes, 0, owner->block_warps * sizeof *self->lanes);
}

block_warp_mask block_open_barrier(block *self, uint32_t index) {
    block_barrier *barrier = &self->barriers[index];
    block_warp_mask released = barrier->waiting;
    self->opened[index] = *barrier;
    *barrier = (block_barrier){0};
    self->barriers_in_use &= ~(1U << index);
    return released;
}

block_warp_mask block_retire_warp(block *self) {
    block_warp_mask released = 0;
    self->live_warps--;
    FOR_EACH_BIT (barrier, self->barriers_in_use)
        released |= block_open_if_complete(self, (uint32_t)barrier);
    return released;
}

void block_hear_of_arrivals(block *self, uint32_t rank, uint32_t arrivals) {
    self->cluster_arrivals[rank] = self->cluster_openings = arrivals;
    for (uint32_t other = 0; other < self->launch->cluster_blocks; other++)
        self->cluster_openings = WF_MIN(self->cluster_openings, self->cluster_arrivals[other]);
}

/* Threads that have exited are not waited for, so a block that has counts as having arrived for ever. */
bool block_count_cluster_arrival(block *self) {
    uint32_t arrivals = self->cluster_arrivals[self->rank], missing = self->launch->block_threads;
    for (uint32_t warp = 0; warp < self->launch->block_warps; warp++) {
        lane_mask present = ALL_LANES >> (WARP_LANES - WF_MIN(self->launch->block_threads - warp * WARP_LANES,
                                                              WARP_LANES)),
                  arrived = self->lanes[warp].odd_arrivals ^ (arrivals % 2 ? ALL_LANES : 0);
        missing -= (uint32_t)__builtin_popcount((arrived | self->lanes[warp].exited) & present);
    }
    if (missing || arrivals == UINT32_MAX)
        return false;
    block_hear_of_arrivals(self, self->rank, self->live_warps ? arrivals + 1 : UINT32_MAX);
    return true;
}
