/* Carries requests between the SMs of a cluster. Like L2, it acts between windows. */
#include "chip/device.h"

static cycle one_way_cycles(const wf_params *params) {
    return params->gpc_latency / 2;
}

cycle cluster_lookahead(const wf_device *self) {
    for (const running_kernel *kernel = self->blocks.kernels; kernel; kernel = kernel->later)
        if (kernel->launch.cluster_blocks > 1)
            return one_way_cycles(&self->state.params);
    return NEVER;
}

/* The sender's block keeps its slot until its end is served, which comes after all that it has sent. */
static const cluster_places *places_of_sender(const wf_device *self, const request *item) {
    return &self->blocks.sms[item->sm_index]->blocks[item->cargo.block_slot]->cluster;
}

static bool deliver_to_rank(const wf_device *self, request *item, const cluster_places *places,
                            uint64_t rank) {
    item->cargo.cluster = places->serial;
    item->cargo.block_slot = places->block_slots[rank];
    return crossbar_deliver(&self->blocks.sms[places->sms[rank]]->crossbar, item);
}

static bool deliver_copies(const wf_device *self, const request *original) {
    const cluster_places *places = places_of_sender(self, original);
    FOR_EACH_BIT (rank, original->cargo.peers) {
        request *copy = crossbar_new_request(&self->blocks.sms[places->sms[rank]]->crossbar, original->kind);
        if (!copy)
            return false;
        *copy = *original;
        copy->route = ROUTE_ONE_WAY;
        copy->cargo.transfer = NULL;
        if (!deliver_to_rank(self, copy, places, rank))
            return false;
    }
    return true;
}

bool serve_within_cluster(const wf_device *self, request *item) {
    const wf_params *params = &self->state.params;
    crossbar_end *sender = &self->blocks.sms[item->sm_index]->crossbar;
    if (item->route == ROUTE_FROM_PEER) {
        item->time += params->gpc_latency - one_way_cycles(params);
        return crossbar_deliver(sender, item);
    }
    item->time += one_way_cycles(params);
    if (item->route == ROUTE_TO_PEER)
        return deliver_to_rank(self, item, places_of_sender(self, item),
                               (uint64_t)__builtin_ctz(item->cargo.peers));
    bool ok = deliver_copies(self, item);
    crossbar_finish(sender, item);
    return ok;
}

bool answer_bulk_piece(const wf_device *self, request *item) {
    if (!deliver_copies(self, item))
        return false;
    if (item->cargo.piece.receivers == item->cargo.peers) /* no bytes are for the sender */
        item->sectors = 0;
    return crossbar_deliver(&self->blocks.sms[item->sm_index]->crossbar, item);
}
