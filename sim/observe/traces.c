/* The rows of the four traces. */
#include "observe/writer.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { BANKS = 32, BANK_BYTES = 4, NAME_BYTES = 32 };

#define PLACE "cycle,launch,sm,block,warp,pc,file,line,text"

const char *const trace_headers[WF_OBSERVE_FILE_COUNT] = {
    [WF_OBSERVE_INSTRUCTIONS] = PLACE ",event,lanes,values,registers\n",
    [WF_OBSERVE_ACCESSES] = PLACE ",kind,lane,space,address,bytes,bank\n",
    [WF_OBSERVE_REQUESTS] = PLACE
    ",kind,address,sectors,l1_cycle,l1,crossbar_cycle,tlb_cycles,l2_cycle,l2,dram_cycle,dram,back_cycle,"
    "awaited_requests,invalidated_lines\n",
    [WF_OBSERVE_STALE_READS] = PLACE
    ",lanes,address,read_value,l2_value,writer_cycle,writer_sm,writer_block,writer_warp,writer_line\n",
    [WF_OBSERVE_TIMELINE] = "[\n",
    [WF_OBSERVE_DUMP] = "",
    [WF_OBSERVE_PROFILE] = "",
};

static bool passes(const wf_observation_writer *self, wf_filter_kind kind, uint64_t number) {
    wf_number_range range = self->observation->filters[kind];
    return !range.is_set || (number >= range.first && number <= range.last);
}

/* The lanes of a place that the filters let through. */
static uint32_t chosen_lanes(const wf_observation_writer *self, const wf_place *at) {
    const observed_launch *launch = writer_find_launch(self, at->launch);
    if (!launch || !passes(self, WF_FILTER_BLOCK, at->block) || !passes(self, WF_FILTER_PC, at->pc) ||
        !passes(self, WF_FILTER_LINE, at->line) || !passes(self, WF_FILTER_CYCLE, at->cycle))
        return 0;
    uint32_t lanes = 0, first = at->warp * WF_WARP_LANES, threads = launch->started.block_threads;
    for (uint32_t thread = first; thread < WF_MIN(first + WF_WARP_LANES, threads); thread++)
        if (passes(self, WF_FILTER_THREAD, thread) &&
            passes(self, WF_FILTER_UID, launch->first_uid + at->block * threads + thread))
            lanes |= 1U << (thread - first);
    return lanes;
}

/* PTX may start with a guard's @, which a spreadsheet would take for a formula. */
static void write_quoted(wf_observation_writer *self, wf_observation_file output, const char *text) {
    writer_print(self, output, ",\"%s", *text && strchr("=+-@\t\r", *text) ? "'" : "");
    for (size_t length; *text; text += length) {
        length = WF_MAX(strcspn(text, "\""), 1);
        writer_write(self, output, *text == '"' ? "\"\"" : text, length + (*text == '"'));
    }
    writer_write(self, output, "\"", 1);
}

static void start_row(wf_observation_writer *self, wf_observation_file output, const wf_place *at) {
    self->observation->rows[output]++;
    writer_print(self, output, "%" PRIu64 ",%" PRIu64 ",%u,%" PRIu64 ",%u,%u", at->cycle,
                 writer_find_launch(self, at->launch)->number, at->sm, at->block, at->warp, at->pc);
    write_quoted(self, output, wf_kernel_file_name(at->kernel));
    writer_print(self, output, ",%u", at->line);
    write_quoted(self, output, wf_kernel_line(at->kernel, at->line).text);
}

static uint64_t result_of(const wf_instruction_event *event, unsigned index, unsigned lane) {
    const void *values = event->results[index];
    return event->result_bits == 64   ? ((const uint64_t *)values)[lane]
           : event->result_bits == 32 ? ((const uint32_t *)values)[lane]
                                      : *(const uint32_t *)values >> lane & 1;
}

/* One warp's register, as it was last written. */
typedef struct {
    uint32_t sm, slot;
    char name[NAME_BYTES];
    uint64_t launch, block; /* of the warp; a later warp in the same slot takes the record over */
    uint32_t written;       /* lanes */
    uint64_t values[WF_WARP_LANES];
} named_register;

static int compare_registers(const void *left, const void *right) {
    return memcmp(left, right, offsetof(named_register, launch));
}

static void write_register(wf_observation_writer *self, const named_register *named, uint32_t lanes) {
    const char *before = "=";
    if (lanes & named->written)
        writer_print(self, WF_OBSERVE_INSTRUCTIONS, " %s", named->name);
    for (unsigned lane = 0; lanes & named->written && lane < WF_WARP_LANES; lane++) {
        if (!(lanes >> lane & 1))
            continue;
        writer_print(self, WF_OBSERVE_INSTRUCTIONS, named->written >> lane & 1 ? "%s0x%" PRIx64 : "%s?",
                     before, named->values[lane]);
        before = ":";
    }
}

typedef struct {
    wf_observation_writer *writer;
    const wf_place *at;
    uint32_t lanes;
} register_walk;

static void write_if_of_warp(const void *node, VISIT order, void *state) {
    const named_register *named = *(named_register *const *)node;
    const register_walk *walk = state;
    if ((order == postorder || order == leaf) && named->sm == walk->at->sm && named->slot == walk->at->slot &&
        named->launch == walk->at->launch && named->block == walk->at->block)
        write_register(walk->writer, named, walk->lanes);
}

static named_register *kept_register(wf_observation_writer *self, const named_register *key) {
    named_register **node = tfind(key, &self->registers, compare_registers),
                   *named = node ? *node : malloc(sizeof *named);
    if (named && (!node || named->launch != key->launch || named->block != key->block))
        *named = *key;
    if (named && !node && !tsearch(named, &self->registers, compare_registers)) {
        free(named);
        return NULL;
    }
    return named;
}

/* Takes the names of the results from the statement's text, where they are the first operands. */
static void note_registers(wf_observation_writer *self, const wf_instruction_event *event, uint32_t shown) {
    static const char name_letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$%";
    wf_line_text line = wf_kernel_line(event->at.kernel, event->at.line);
    const char *at = wf_opcode_in(line.text);
    at += strcspn(at, " ");
    for (unsigned index = 0; index < event->result_count; index++) {
        named_register fresh = {event->at.sm, event->at.slot, "", event->at.launch, event->at.block, 0, {0}};
        at += strcspn(at, name_letters);
        size_t length = strspn(at, name_letters);
        memcpy(fresh.name, at, WF_MIN(length, NAME_BYTES - 1));
        at += length;
        named_register *named =
            self->observation->registers == WF_REGISTERS_ALL ? kept_register(self, &fresh) : &fresh;
        for (unsigned lane = 0; named && lane < WF_WARP_LANES; lane++)
            named->values[lane] =
                event->lanes >> lane & 1 ? result_of(event, index, lane) : named->values[lane];
        if (named)
            named->written |= event->lanes;
        if (named == &fresh)
            write_register(self, named, shown);
    }
}

void trace_instruction(wf_observation_writer *self, const wf_instruction_event *event) {
    const wf_observation_file output = WF_OBSERVE_INSTRUCTIONS;
    wf_register_view view = self->observation->registers;
    uint32_t chosen = chosen_lanes(self, &event->at), shown = chosen & event->lanes;
    if (view == WF_REGISTERS_ALL && writer_find_launch(self, event->at.launch) &&
        passes(self, WF_FILTER_BLOCK, event->at.block))
        note_registers(self, event, 0);
    /* An instruction whose guard fails in all lanes has still been issued. */
    if (!(event->lanes ? shown : chosen))
        return;
    start_row(self, output, &event->at);
    writer_print(self, output, ",%s,0x%08x,", event->is_answer ? "answer" : "issue", event->lanes);
    for (unsigned lane = 0, written = 0; lane < WF_WARP_LANES; lane++)
        for (unsigned index = 0; shown >> lane & 1 && index < event->result_count; index++)
            writer_print(self, output, "%s0x%" PRIx64,
                         index       ? "/"
                         : written++ ? ":"
                                     : "",
                         result_of(event, index, lane));
    writer_print(self, output, ",");
    if (view == WF_REGISTERS_CHANGED)
        note_registers(self, event, shown);
    if (view == WF_REGISTERS_ALL)
        twalk_r(self->registers, write_if_of_warp, &(register_walk){self, &event->at, chosen});
    writer_print(self, output, "\n");
}

void trace_access(void *context, const wf_access_event *event) {
    wf_observation_writer *self = context;
    uint32_t lanes = chosen_lanes(self, &event->at) & event->lanes;
    bool has_banks = strcmp(event->space, "shared") == 0;
    for (unsigned lane = 0; lane < WF_WARP_LANES; lane++) {
        if (!(lanes >> lane & 1))
            continue;
        start_row(self, WF_OBSERVE_ACCESSES, &event->at);
        writer_print(self, WF_OBSERVE_ACCESSES, ",%s,%u,%s,0x%" PRIx64 ",%u,", event->kind, lane,
                     event->space, event->addresses[lane], event->bytes);
        writer_print(self, WF_OBSERVE_ACCESSES, has_banks ? "%u\n" : "\n",
                     (unsigned)(event->addresses[lane] / BANK_BYTES % BANKS));
    }
}

static void write_number(wf_observation_writer *self, bool is_known, uint64_t number) {
    writer_print(self, WF_OBSERVE_REQUESTS, is_known ? ",%" PRIu64 : ",", number);
}

static void write_stage(wf_observation_writer *self, const char *outcome, uint64_t cycle) {
    write_number(self, outcome, cycle);
    writer_print(self, WF_OBSERVE_REQUESTS, ",%s", outcome ? outcome : "");
}

void trace_request(wf_observation_writer *self, const wf_request_event *event) {
    if (!chosen_lanes(self, &event->at))
        return;
    bool is_fence = !event->l1;
    start_row(self, WF_OBSERVE_REQUESTS, &event->at);
    writer_print(self, WF_OBSERVE_REQUESTS, is_fence ? ",%s,," : ",%s,0x%" PRIx64 ",%u", event->kind,
                 event->address, event->sectors);
    write_stage(self, event->l1, event->l1_cycle);
    write_number(self, event->crossbar_cycle, event->crossbar_cycle);
    write_number(self, event->l2, event->tlb_cycles);
    write_stage(self, event->l2, event->l2_cycle);
    write_stage(self, event->dram, event->dram_cycle);
    write_number(self, event->back_cycle, event->back_cycle);
    write_number(self, is_fence, event->awaited_requests);
    write_number(self, is_fence, event->invalidated_lines);
    writer_print(self, WF_OBSERVE_REQUESTS, "\n");
}

void trace_stale_read(void *context, const wf_stale_event *event) {
    wf_observation_writer *self = context;
    const wf_place *writer = &event->writer;
    if (!(chosen_lanes(self, &event->at) & event->lanes))
        return;
    start_row(self, WF_OBSERVE_STALE_READS, &event->at);
    writer_print(self, WF_OBSERVE_STALE_READS,
                 ",0x%08x,0x%" PRIx64 ",0x%" PRIx64 ",0x%" PRIx64 ",%" PRIu64 ",%u,%" PRIu64 ",%u,%u\n",
                 event->lanes, event->address, event->read_value, event->l2_value, writer->cycle, writer->sm,
                 writer->block, writer->warp, writer->line);
}
