#include "sm/sm.h"

/* A warp waits rather than queue more copies than this. */
enum { MOST_NEEDED_TRANSFERS = 256 };

/* The engine sends pieces this far ahead of their time, which saves most of its events. */
enum { BATCH_CYCLES = 8 };

static bulk_direction direction_of(const bulk_transfer *self) {
    return self->copy.piece.form.direction;
}

/* A block can end while its stores are on their way, but not before they have read its shared memory. */
static bool needs_block_until_answered(const bulk_transfer *self) {
    return direction_of(self) == BULK_LOAD || direction_of(self) == BULK_TO_PEER;
}

bool tma_holds_up(const timed_warp *warp, const ir_instruction *instruction) {
    if (instruction->opcode != OP_AWAIT_BULK)
        return instruction->opcode == OP_BULK_COPY && warp->needed_transfers >= MOST_NEEDED_TRANSFERS;
    for (const bulk_transfer *open = warp->transfers; open; open = open->older_of_warp)
        if (direction_of(open) == BULK_STORE &&
            warp->bulk_group - open->group > instruction->groups_left_open &&
            !(instruction->awaits_only_reads && open->is_sent))
            return true;
    return false;
}

static void set_alarm(sm *self, cycle time) {
    request *alarm = sm_new_request(self, REQUEST_ALARM, NULL);
    if (!alarm)
        return;
    alarm->time = time;
    self->tma.has_alarm = true;
    self->failed |= !(crossbar_deliver(&self->crossbar, alarm) || wf_fail_memory(&self->error));
}

static void queue_copy(sm *self, timed_warp *warp, const ir_instruction *instruction, uint32_t lane) {
    tma_engine *engine = &self->tma;
    bulk_transfer *added = sm_take(self, &engine->transfers, sizeof *added);
    if (!added)
        return;
    *added = (bulk_transfer){.older_of_warp = warp->transfers,
                             .warp = warp,
                             .sequence = self->crossbar.sequence,
                             .start = self->now + self->params->tma_latency,
                             .group = warp->bulk_group};
    if (!bulk_begin(&added->copy, &warp->state, instruction, lane, &self->error)) {
        self->failed = true;
        return;
    }
    warp->transfers = added;
    warp->needed_transfers++;
    warp->counters->tma_copies++;
    *(engine->first ? &engine->last->later : &engine->first) = added;
    engine->last = added;
    if (!engine->has_alarm && !engine->awaits_credit)
        set_alarm(self, added->start);
}

void tma_issue(sm *self, timed_warp *warp, const ir_instruction *instruction, lane_mask lanes) {
    warp->bulk_group += instruction->opcode == OP_COMMIT_BULK && lanes;
    FOR_EACH_BIT (lane, bulk_copying_lanes(&warp->state, instruction, lanes))
        if (!self->failed)
            queue_copy(self, warp, instruction, (uint32_t)lane);
}

static void complete(sm *self, bulk_transfer *done) {
    timed_warp *warp = done->warp;
    if (done->sequence >= warp->first_sequence) {
        bulk_transfer **link = &warp->transfers;
        while (*link != done)
            link = &(*link)->older_of_warp;
        *link = done->older_of_warp;
        warp->needed_transfers -= needs_block_until_answered(done);
        review_warp(self, warp);
    }
    pool_give_back(&self->tma.transfers, done);
}

static void leave_queue(sm *self, bulk_transfer *sent) {
    self->tma.first = sent->later;
    port_take(&self->tma.sending, self->now, (ticks)self->params->tma_copy_cycles * CYCLE_TICKS);
    sent->is_sent = true;
    sent->warp->needed_transfers -= !needs_block_until_answered(sent);
    if (sent->open_pieces)
        review_warp(self, sent->warp);
    else
        complete(self, sent);
}

/* A piece outside its tensor travels like any other, but touches no cache. */
static void send_piece(sm *self, bulk_transfer *transfer, cycle time) {
    timed_warp *warp = transfer->warp;
    const block *own = warp->state.block;
    const bulk_piece *piece = &transfer->copy.piece;
    bool to_peer = direction_of(transfer) == BULK_TO_PEER,
         writes = to_peer || direction_of(transfer) == BULK_STORE;
    request *item = sm_new_request(self, writes ? REQUEST_WRITE : REQUEST_READ, warp->kernel);
    if (!item)
        return;
    item->route = to_peer ? ROUTE_TO_PEER : ROUTE_BULK;
    item->line = to_peer || piece->is_outside ? 0 : line_of(piece->far_line);
    item->sectors = (uint8_t)bulk_sectors(piece);
    item->slot = warp->state.slot;
    item->source = (access_source){(uint32_t)(transfer->copy.instruction - warp->code),
                                   writes ? ACCESS_WRITE : ACCESS_READ};
    item->cargo =
        (request_cargo){transfer, *piece, .cluster = self->blocks[warp->block_slot]->cluster.serial};
    address_to_peers(item, warp, to_peer ? piece->receivers : piece->receivers & ~(1U << own->rank));
    transfer->open_pieces++;
    warp->counters->tma_sectors += sector_count(item->sectors);
    if (writes)
        bulk_read(piece, own->shared, item->bytes);
    if (to_peer) {
        cycle taken = take_way_to_peers(self, warp, item->sectors);
        time = WF_MAX(time, taken);
    } else {
        warp->counters->crossbar_requests++;
        warp->counters->remote_sectors +=
            sector_count(item->sectors) * (unsigned)__builtin_popcount(item->cargo.peers);
    }
    if (direction_of(transfer) == BULK_STORE)
        l1_drop(&self->l1, item->line, item->sectors);
    crossbar_send(&self->crossbar, item, time);
}

static void take_piece(sm *self, bulk_transfer *transfer, cycle time) {
    const bulk_piece *piece = &transfer->copy.piece;
    self->failed |= !bulk_take_piece(&transfer->copy, &transfer->warp->state, &self->error);
    ticks moving = sector_count(bulk_sectors(piece)) * self->tma.sector_ticks;
    port_take(&self->tma.sending, time, WF_MAX(moving, CYCLE_TICKS));
    if (!self->failed && !bulk_is_skipped(piece))
        send_piece(self, transfer, time);
}

void tma_run(sm *self) {
    tma_engine *engine = &self->tma;
    for (bulk_transfer *oldest; !self->failed && (oldest = engine->first);) {
        cycle time = WF_MAX(WF_MAX(self->now, oldest->start),
                            WF_MAX(port_free_at(&engine->sending), port_free_at(&self->crossbar.outward)));
        if (!bulk_has_pieces(&oldest->copy)) {
            leave_queue(self, oldest);
        } else if (time > self->now + BATCH_CYCLES) {
            set_alarm(self, time);
            return;
        } else if ((engine->awaits_credit = !crossbar_has_room_for_read(&self->crossbar))) {
            return;
        } else {
            take_piece(self, oldest, time);
        }
    }
}

/* The block that asked for a multicast need not be among its receivers. */
static void land(sm *self, request *item) {
    timed_block *receiver = receiver_of(self, item);
    const bulk_piece *piece = &item->cargo.piece;
    if (receiver && piece->receivers >> receiver->state.rank & 1 &&
        bulk_deliver(piece, item->bytes, receiver->state.shared))
        wake_block(self, receiver);
}

void tma_receive(sm *self, request *item) {
    bulk_transfer *transfer = item->cargo.transfer;
    bool loads = item->cargo.piece.form.direction == BULK_LOAD;
    if (item->route == ROUTE_ONE_WAY && !receiver_of(self, item)) {
        fail_at_exited_block(self, item);
        return;
    }
    if (loads && item->time > self->now) {
        item->route = ROUTE_LANDING;
        self->failed |= !(crossbar_deliver(&self->crossbar, item) || wf_fail_memory(&self->error));
        return;
    }
    if (loads)
        land(self, item);
    crossbar_finish(&self->crossbar, item);
    if (transfer && --transfer->open_pieces == 0 && transfer->is_sent)
        complete(self, transfer);
}
