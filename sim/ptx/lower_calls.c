/* Calls and returns. Arguments and results are copied between frames in local memory, at no cost, as a GPU
 * has them in registers. A recursive call also saves the registers that it would overwrite, and that is paid
 * for. */
#include "ptx/lowering.h"

#include <stdlib.h>

enum { WORD_BYTES = 8 };

/* The variables of a call: its results, then its arguments. */
typedef struct {
    const term *terms[256];
    unsigned results, count;
} actuals;

static operand frame_base(lowering *self) {
    return self->routine == self->routines.items ? NO_OPERAND : self->frame;
}

static address in_frame(lowering *self, uint64_t offset, bool is_in_registers) {
    return (address){frame_base(self), (int64_t)offset, SPACE_LOCAL, true, is_in_registers};
}

static operand load_from(lowering *self, address where, ptx_type type) {
    operand value = new_register(self, type_width(type));
    emit_access(self, KIND_LOAD, where, type, 1)->dest[0] = value;
    return value;
}

static void store_to(lowering *self, address where, ptx_type type, operand value) {
    emit_access(self, KIND_STORE, where, type, 1)->source[1] = value;
}

static void copy_in_frame(lowering *self, uint64_t to, uint64_t from, uint64_t bytes) {
    for (uint64_t done = 0; done < bytes && !self->failed; done += WORD_BYTES)
        store_to(self, in_frame(self, to + done, true), TYPE_b64,
                 load_from(self, in_frame(self, from + done, true), TYPE_b64));
}

static actuals actuals_of(lowering *self, const term *callee) {
    actuals found = {0};
    for (uint32_t i = 0; i < self->statement->term_count; i++) {
        const term *next = &self->source->terms.items[self->statement->first_term + i];
        if (next == callee || next->position == GUARD_POSITION || next->kind == TERM_LABEL)
            continue;
        if (next->kind != TERM_VARIABLE || !is_in_frame(self, next->index) ||
            found.count == WF_COUNT(found.terms)) {
            lowering_refuse(self, "passing \"%.*s\" other than in a .param variable is not supported",
                            SPAN_ARGUMENTS(next->text));
            break;
        }
        found.results += next < callee;
        found.terms[found.count++] = next;
    }
    return found;
}

typedef WF_ARRAY(operand) register_list;

/* Those named on both sides of the call; or all, if a loop may run it again. */
static register_list registers_to_save(lowering *self) {
    enum { BEFORE = 1, AFTER = 2 };
    const function *source = self->source;
    uint32_t call = (uint32_t)(self->statement - source->statements.items);
    uint8_t *sides = calloc(source->registers.count + 1, 1);
    bool is_in_loop = false;
    for (size_t i = 0; sides && i < source->terms.count; i++) {
        const term *use = &source->terms.items[i];
        bool is_after = i >= self->statement->first_term + self->statement->term_count;
        is_in_loop |= is_after && use->kind == TERM_LABEL && use->index <= call;
        if (use->kind == TERM_REGISTER)
            sides[use->index] |= is_after ? AFTER : BEFORE;
    }
    register_list saved = {0};
    bool ok = sides && WF_PUSH(saved, self->routine->return_site);
    for (uint32_t i = 0; ok && i < source->registers.count; i++)
        if (sides[i] == (BEFORE | AFTER) || (sides[i] && is_in_loop))
            ok = WF_PUSH(saved, self->routine->first_register + i);
    if (!ok)
        lowering_fail(self, "out of memory");
    free(sides);
    return saved;
}

static void move_saved(lowering *self, const register_list *saved, bool restores) {
    for (size_t i = 0; i < saved->count && !self->failed; i++) {
        operand own = saved->items[i];
        register_width width = self->widths->items[own];
        ptx_type type = width == WIDTH_64 ? TYPE_b64 : TYPE_b32;
        address place = in_frame(self, self->routine->frame_bytes + i * WORD_BYTES, false);
        if (restores && width == WIDTH_PREDICATE)
            emit_named(self, "_ne.b32", own, load_from(self, place, type), NO_OPERAND, NO_OPERAND);
        else if (restores)
            emit_access(self, KIND_LOAD, place, type, 1)->dest[0] = own;
        else if (width == WIDTH_PREDICATE)
            store_to(self, place, type,
                     computed(self, "selp.b32", literal(self, TYPE_b32, 1), NO_OPERAND, own));
        else
            store_to(self, place, type, own);
    }
}

static void pass_values(lowering *self, const function *callee, const actuals *given, uint64_t callee_frame,
                        bool of_results) {
    for (unsigned i = of_results ? 0 : given->results; i < (of_results ? given->results : given->count);
         i++) {
        uint32_t formal = callee->first_result + i, actual = given->terms[i]->index;
        uint64_t theirs = callee_frame + self->variable_offsets[formal],
                 ours = self->variable_offsets[actual];
        uint64_t bytes =
            WF_MIN(self->module->variables.items[formal].bytes, self->module->variables.items[actual].bytes);
        copy_in_frame(self, of_results ? ours : theirs, of_results ? theirs : ours, bytes);
    }
}

static void call_routine(lowering *self, routine *callee, const actuals *given) {
    const function *source = callee->source;
    if (given->results != source->first_parameter - source->first_result ||
        given->count - given->results != source->parameter_count) {
        lowering_fail(self, "the call does not match the parameters of %.*s", SPAN_ARGUMENTS(source->name));
        return;
    }
    register_list saved =
        self->routine->is_recursive && callee->is_recursive ? registers_to_save(self) : (register_list){0};
    uint64_t callee_frame = self->routine->frame_bytes + wf_round_up(saved.count * WORD_BYTES, 16);
    operand distance = literal(self, TYPE_u64, callee_frame);
    label back = new_label(self);
    move_saved(self, &saved, false);
    pass_values(self, source, given, callee_frame, false);
    emit_named(self, "add.u64", self->frame, frame_base(self), distance, NO_OPERAND)->cost = COST_FREE;
    emit_copy(self, callee->return_site, literal(self, TYPE_u32, back), WIDTH_32);
    emit_branch(self, callee->first_label, NO_OPERAND)->flags |= FLAG_CALL;

    place_label(self, back);
    if (!WF_PUSH(callee->return_sites, back))
        lowering_fail(self, "out of memory");
    emit_named(self, "sub.u64", self->frame, self->frame, distance, NO_OPERAND)->cost = COST_FREE;
    pass_values(self, source, given, callee_frame, true);
    move_saved(self, &saved, true);
    free(saved.items);
}

static void call_service(lowering *self, span name, const actuals *given) {
    static const struct {
        const char *name;
        device_service service;
        unsigned results, arguments;
    } services[] = {{"vprintf", SERVICE_PRINTF, 1, 2},
                    {"__assertfail", SERVICE_ASSERT, 0, 5},
                    {"malloc", SERVICE_MALLOC, 1, 1},
                    {"free", SERVICE_FREE, 0, 1}};
    size_t chosen = 0;
    while (chosen < WF_COUNT(services) && !span_is(name, services[chosen].name))
        chosen++;
    if (chosen == WF_COUNT(services) || given->results != services[chosen].results ||
        given->count != given->results + services[chosen].arguments) {
        bool launches = name.length > 4 &&
                        (strncmp(name.start, "cuda", 4) == 0 || strncmp(name.start, "__cudaCDP", 9) == 0);
        lowering_refuse(self, "it calls %.*s, %s", SPAN_ARGUMENTS(name),
                        launches ? "but dynamic parallelism is not supported"
                                 : "which this module does not define");
        return;
    }
    operand arguments[MAX_SOURCES] = {0}, result = given->results ? new_register(self, WIDTH_64) : NO_OPERAND;
    for (unsigned i = given->results; i < given->count; i++)
        arguments[i - given->results] =
            load_from(self, in_frame(self, self->variable_offsets[given->terms[i]->index], true), TYPE_b64);
    /* It reads memory, so the thread's own stores have to have arrived. */
    emit(self, KIND_FENCE, COST_CONTROL)->flags |= FLAG_BLOCK_SCOPE;
    instruction *call = emit(self, KIND_SERVICE, COST_CONTROL);
    memcpy(call->source, arguments, sizeof arguments);
    call->dest[0] = result;
    call->detail = (uint16_t)services[chosen].service;
    if (result)
        store_to(self, in_frame(self, self->variable_offsets[given->terms[0]->index], true), TYPE_b64,
                 result);
}

/* Lanes that point to different functions call them one after another. */
static void call_through_pointer(lowering *self, const term *pointer, const actuals *given, label after) {
    operand target = source_of(self, pointer, TYPE_u64);
    for (uint32_t i = 0; i < self->module->functions.count && !self->failed; i++) {
        if (!may_call(self->module, self->source, self->statement, i))
            continue;
        label next = new_label(self);
        emit_branch(self, next,
                    computed_freely(self, "_ne.b64", target, literal(self, TYPE_u64, function_address(i)),
                                    NO_OPERAND));
        call_routine(self, routine_of(self, &self->module->functions.items[i]), given);
        emit_branch(self, after, NO_OPERAND);
        place_label(self, next);
    }
    emit(self, KIND_SERVICE, COST_CONTROL)->detail = SERVICE_TRAP;
}

void lower_call(lowering *self) {
    const term *named = callee_of(self->source, self->statement);
    if (!named) {
        lowering_fail(self, "the call names no function");
        return;
    }
    actuals given = actuals_of(self, named);
    label after = skip_unless_guard(self);
    const function *direct =
        named->kind == TERM_FUNCTION ? &self->module->functions.items[named->index] : NULL;
    if (!direct)
        call_through_pointer(self, named, &given, after);
    else if (direct->is_defined && !direct->is_kernel)
        call_routine(self, routine_of(self, direct), &given);
    else
        call_service(self, direct->name, &given);
    place_label(self, after);
}

static label return_label(const routine *own) {
    return own->first_label + (label)own->source->statements.count + 1;
}

void lower_return(lowering *self) {
    if (self->source->is_kernel)
        emit(self, KIND_EXIT, COST_CONTROL);
    else
        emit_branch(self, return_label(self->routine), NO_OPERAND);
}

void emit_return_choice(lowering *self, const routine *callee) {
    place_label(self, return_label(callee));
    for (size_t i = 0; i < callee->return_sites.count; i++) {
        label site = callee->return_sites.items[i];
        bool is_last = i + 1 == callee->return_sites.count;
        operand is_chosen = is_last ? NO_OPERAND
                                    : computed_freely(self, "_eq.b32", callee->return_site,
                                                      literal(self, TYPE_u32, site), NO_OPERAND);
        emit_branch(self, site, is_chosen)->flags |= FLAG_RETURN;
    }
}
