// Aggregation. The groups are divided among lanes by the hash of their keys; with no keys, the folds are. No
// state is ever merged, so a result is the same to the last bit on any number of threads.
//
// Once a lane is full, it sets the rows of new groups aside, to be aggregated a part at a time afterwards. If
// its folds keep their rows, it cannot tell when it will be full, and so sets all of them aside.
#include "runtime/local/groups.h"
#include "runtime/local/pool.h"
#include "runtime/local/sorter.h"

enum {
    MOST_LANES = 32,
    MOST_SPLITS = 8,
    ROW_GROWTH = 3, // the memory that rows take in groups, as a multiple of their size in a buffer
};

typedef struct Lane {
    const struct Aggregation *aggregation;
    Fork *fork;
    Folds folds;
    Groups *groups; // NULL until the lane first runs
    Buffer *aside;  // with a last column that numbers the rows; NULL once they have been aggregated
    size_t seen;
    Table results;
} Lane;

typedef struct Aggregation {
    Collector collector;
    Job finishing;
    Node *node;
    Folds folds;
    bool keeps_rows;
    size_t share; // of all lanes together
    Lane *lanes;
} Aggregation;

static size_t lane_share(const Aggregation *aggregation) {
    return aggregation->share / aggregation->collector.lane_count;
}

static void open_lane(Lane *lane) {
    const Aggregation *aggregation = lane->aggregation;
    const Workspace *workspace = &lane->fork->workspace;
    if (lane->groups)
        return;
    lane->groups =
        groups_new(workspace->context, workspace->arena, lane->folds, aggregation->collector.keys.count);
    lane->aside = buffer_new(workspace->context, workspace->arena, aggregation->node->run->spill,
                             aggregation->keeps_rows ? lane_share(aggregation) / ROW_GROWTH : 0);
}

// Feeds the rows whose groups are known, and sets the others aside.
static void absorb_known(Lane *lane, const Piece *piece, size_t *rows, size_t count) {
    Groups *groups = lane->groups;
    size_t *numbers = keys_find(&groups->keys, groups->scratch, &piece->keys, rows, count);
    size_t *others = NEW_ARRAY(groups->scratch, size_t, count);
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        size_t number = numbers[i];
        others[i - known] = rows[i];
        rows[known] = rows[i];
        numbers[known] = number;
        known += number != NO_ROW;
    }
    groups_feed(groups, &piece->rows, rows, numbers, known);
    buffer_add(lane->aside, &piece->rows, others, count - known);
}

static void absorb(Collector *collector, size_t number, const Piece *given) {
    const Aggregation *aggregation = (Aggregation *)collector;
    Lane *lane = &aggregation->lanes[number];
    open_lane(lane);
    Groups *groups = lane->groups;
    arena_rewind(groups->scratch);
    Piece piece = *given;
    size_t count = piece.rows.length;
    size_t *rows = rows_sequence(groups->scratch, 0, count);
    if (groups->has_keys) {
        piece.rows =
            batch_widen(groups->scratch, &piece.rows, cells_counting(groups->scratch, lane->seen, count));
        lane->seen += count;
        count = keys_select(&piece.keys, 0, number, collector->lane_count, rows);
    }
    if (groups->has_keys &&
        (aggregation->keeps_rows || lane->aside->rows || groups->arena->size > lane_share(aggregation)))
        absorb_known(lane, &piece, rows, count);
    else
        groups_feed(groups, &piece.rows, rows, groups_admit(groups, &piece, rows, count), count);
}

// Supposes the worst: that each row is a group.
static bool fits(const Aggregation *aggregation, const Buffer *rows, size_t room) {
    return rows->size * ROW_GROWTH + rows->rows * folds_group_size(aggregation->folds) <= room;
}

static bool aggregate_buffer(const Aggregation *aggregation, Groups *groups, Buffer *buffer) {
    for (size_t page = 0; page < buffer->pages.count; page++) {
        Piece piece;
        if (!buffer_read(buffer, page, groups->context, groups->scratch, &piece.rows))
            return false;
        size_t count = piece.rows.length;
        Table keys = batch_pick(groups->scratch, &piece.rows, aggregation->collector.keys);
        piece.keys = keys_pack(groups->scratch, &keys);
        const size_t *rows = rows_sequence(groups->scratch, 0, count);
        groups_feed(groups, &piece.rows, rows, groups_admit(groups, &piece, rows, count), count);
    }
    buffer_drop(buffer);
    return true;
}

static void finish_lane(void *user) {
    Lane *lane = user;
    const Aggregation *aggregation = lane->aggregation;
    open_lane(lane);
    if (!buffer_finish(lane->aside))
        return;
    if (lane->aside->rows == 0 ||
        (aggregation->keeps_rows && fits(aggregation, lane->aside, lane_share(aggregation)))) {
        if (!aggregate_buffer(aggregation, lane->groups, lane->aside))
            return;
        lane->aside = NULL;
    }
    groups_finish(lane->groups, &lane->results);
}

static const Aggregation *aggregation_of(const Job *finishing) {
    return (const Aggregation *)((const char *)finishing - offsetof(Aggregation, finishing));
}

static void *try_to_finish(const Job *job, size_t task, void *state, Arena *lasting, Arena *arena) {
    (void)state;
    (void)lasting;
    (void)arena;
    Lane *lane = &aggregation_of(job)->lanes[task];
    fork_try(lane->fork, finish_lane, lane);
    return lane->fork;
}

static bool check_finished(Job *job, size_t task, void *fork) {
    (void)task;
    return fork_report(fork, aggregation_of(job)->node->workspace.context);
}

// A part that got all the rows is taken to be one group, which cannot be divided.
static bool aggregate_aside(const Aggregation *aggregation, Buffer *rows, size_t splits, Sorter *sorter) {
    const Workspace *workspace = &aggregation->node->workspace;
    if (splits < MOST_SPLITS && !fits(aggregation, rows, aggregation->share)) {
        Buffer *parts[BUFFER_PARTS];
        bool ok = buffer_split(rows, aggregation->collector.keys, splits + 1, workspace->context,
                               workspace->arena, parts);
        for (size_t i = 0; ok && i < BUFFER_PARTS; i++)
            ok = aggregate_aside(aggregation, parts[i],
                                 parts[i]->rows == rows->rows ? MOST_SPLITS : splits + 1, sorter);
        return ok;
    }
    Groups *groups = groups_new(workspace->context, workspace->arena, aggregation->folds, true);
    Table results;
    bool ok = aggregate_buffer(aggregation, groups, rows) && groups_finish(groups, &results) &&
              sorter_add(sorter, &results);
    groups_drop(groups);
    return ok;
}

// Puts the groups of all lanes back in order of first appearance.
static bool yield_groups(const Aggregation *aggregation) {
    Node *node = aggregation->node;
    size_t count = aggregation->collector.lane_count;
    Lane *lanes = aggregation->lanes;
    if (count == 1 && !lanes->aside) {
        lanes->results.width--;
        node_yield_table(node, &lanes->results, NULL, lanes->results.length);
        node_hold(node, lanes->groups->arena->size);
        return true;
    }
    Sorter *sorter = sorter_of_numbered(node);
    for (size_t i = 0; i < count; i++) {
        if (!sorter_add(sorter, &lanes[i].results))
            return false;
        groups_drop(lanes[i].groups);
    }
    for (size_t i = 0; i < count; i++) {
        if (lanes[i].aside && !aggregate_aside(aggregation, lanes[i].aside, 0, sorter))
            return false;
    }
    return sorter_finish(sorter);
}

static void yield_totals(const Aggregation *aggregation) {
    Arena *arena = aggregation->node->workspace.arena;
    size_t count = aggregation->collector.lane_count;
    Table totals = batch_new(arena, aggregation->folds.count, 1);
    for (size_t i = 0; i < totals.width; i++)
        totals.columns[i] =
            cells_gather(arena, &aggregation->lanes[i % count].results.columns[i / count], NULL, 1);
    for (size_t i = 0; i < count; i++)
        fork_close(aggregation->lanes[i].fork);
    node_yield_table(aggregation->node, &totals, NULL, 1);
}

static void close_lanes(void *aggregation) {
    const Collector *collector = aggregation;
    for (size_t i = 0; i < collector->lane_count; i++)
        fork_close(&collector->lanes[i]);
}

static void add_lanes(Aggregation *aggregation) {
    const Node *node = aggregation->node;
    Arena *arena = node->workspace.arena;
    Collector *collector = &aggregation->collector;
    size_t most = collector->keys.count ? MOST_LANES : aggregation->folds.count;
    size_t count = node->is_small || most == 0 ? 1 : node->run->threads < most ? node->run->threads : most;
    collector->lanes = NEW_ARRAY(arena, Fork, count);
    collector->lane_count = count;
    aggregation->lanes = NEW_ARRAY(arena, Lane, count);
    for (size_t i = 0; i < count; i++) {
        fork_open(&collector->lanes[i], node->workspace.context);
        aggregation->lanes[i] = (Lane){aggregation, &collector->lanes[i]};
        if (collector->keys.count)
            aggregation->lanes[i].folds = aggregation->folds;
        for (size_t fold = i; !collector->keys.count && fold < aggregation->folds.count; fold += count)
            PUSH(arena, aggregation->lanes[i].folds, aggregation->folds.items[fold]);
    }
    aggregation->finishing = (Job){count, 0, try_to_finish, check_finished};
}

bool aggregate_ready(Node *node) {
    const Plan *plan = node->plan;
    Node *input = node->inputs.items[0];
    Arena *arena = node->workspace.arena;
    Aggregation *aggregation = workspace_hold(&node->workspace, sizeof *aggregation, close_lanes);
    // The other half is for the results.
    *aggregation = (Aggregation){{{arena}, .absorb = absorb}, .node = node, .share = node_share(node) / 2};
    Collector *collector = &aggregation->collector;
    collector->keys = needs_add_all(&collector->needs, plan->keys, NULL);
    for (size_t i = plan->keys.count; i < plan->outputs.count; i++) {
        const Expr *output = plan->outputs.items[i].value;
        bool needs_keys = output->fold->order.count && !node_is_sorted(input, output->fold->order);
        PUSH(arena, aggregation->folds, fold_inputs(&collector->needs, output, needs_keys));
    }
    aggregation->keeps_rows = folds_keep_rows(aggregation->folds);
    add_lanes(aggregation);
    if (!pipeline_run(input, collector) ||
        !pool_run(node->workspace.context, node->run->threads, &aggregation->finishing))
        return false;
    if (plan->keys.count)
        return yield_groups(aggregation);
    yield_totals(aggregation);
    return true;
}
