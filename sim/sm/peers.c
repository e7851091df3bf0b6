/* What the blocks of a cluster ask of each other, and tell each other. chip/cluster_network.c carries it. */
#include "exec/fault.h"
#include "sm/sm.h"

#include <string.h>

void address_to_peers(request *item, const timed_warp *from, uint32_t ranks) {
    item->cargo.peers = (uint16_t)ranks;
    item->cargo.block_slot = (uint8_t)from->block_slot;
}

cycle take_way_to_peers(sm *self, timed_warp *warp, sector_mask sectors) {
    warp->counters->remote_sectors += sector_count(sectors);
    return port_take(&self->to_peers, self->now, sector_count(sectors) * self->peer_sector_ticks);
}

void count_cluster_arrival(sm *self, timed_warp *warp) {
    timed_block *owner = self->blocks[warp->block_slot];
    block *own = &owner->state;
    if (!block_count_cluster_arrival(own))
        return;
    uint32_t others = ((1U << own->launch->cluster_blocks) - 1) & ~(1U << own->rank);
    request *news = others ? sm_new_request(self, REQUEST_CLUSTER_ARRIVAL, warp->kernel) : NULL;
    if (news) {
        news->route = ROUTE_ONE_WAY;
        news->rank = own->rank;
        news->cluster_arrivals = own->cluster_arrivals[own->rank];
        address_to_peers(news, warp, others);
        crossbar_send(&self->crossbar, news, self->now);
    }
    wake_block(self, owner);
}

timed_block *receiver_of(sm *self, const request *item) {
    timed_block *place = self->blocks[item->cargo.block_slot];
    return place && place->kernel && place->cluster.serial == item->cargo.cluster ? place : NULL;
}

void fail_at_exited_block(sm *self, const request *item) {
    self->failed = !fault_at_exited_block(&self->error, &item->kernel->launch, item->source.pc);
}

void hear_of_cluster_arrival(sm *self, const request *news) {
    timed_block *receiver = receiver_of(self, news);
    if (!receiver)
        return;
    block_hear_of_arrivals(&receiver->state, news->rank, news->cluster_arrivals);
    wake_block(self, receiver);
}

void serve_peer(sm *self, request *item) {
    timed_block *receiver = receiver_of(self, item);
    if (!receiver) {
        fail_at_exited_block(self, item);
        return;
    }
    uint8_t *shared = receiver->state.shared, *line = shared + (size_t)item->line * LINE_BYTES;
    if (item->cargo.transfer)
        bulk_deliver(&item->cargo.piece, item->bytes, shared);
    else if (item->kind == REQUEST_READ)
        memcpy(item->bytes, line, LINE_BYTES);
    else if (item->kind == REQUEST_WRITE)
        apply_write(item, line);
    else
        apply_atomic(item, line);
    wake_block(self, receiver);
    item->route = ROUTE_FROM_PEER;
    crossbar_send(&self->crossbar, item, port_take(&self->load_store, self->now, self->line_ticks));
}
