"""BMSS, shotgun stochastic search and MC3. Each fills the explorer's model list."""
import numpy as np

from libc.math cimport INFINITY, exp, log, log1p

from pyx_core.explorer cimport Explorer
from pyx_core.model cimport Model, add, drop, make_empty
from pyx_core.model_list cimport Entry, ModelList
from pyx_core.rng cimport below, uniform
from pyx_core.scorer cimport BARRED
from pyx_core.simd cimport loops

cdef enum:
    FORWARD_PATIENCE = 4  # steps without a better model


cdef void random_model(Explorer explorer, Model* model) noexcept nogil:
    """Small under the sparse prior, which would only delete the members of a large one."""
    cdef int _member, largest = 2 if explorer.size_prior[explorer.max_size > 0] < 0 else 10
    make_empty(model)
    for _member in range(below(&explorer.rng, min(explorer.max_size, largest) + 1)):
        add(model, explorer.random_outsider(model))


cdef double neighbours(Explorer explorer, int size) noexcept nogil:
    cdef double outside = explorer.candidates - size
    return size + size * outside + (outside if size < explorer.max_size else 0)


cdef void random_neighbour(Explorer explorer, Model* model) noexcept nogil:
    cdef int size = model.size, entering
    cdef double pick = uniform(&explorer.rng) * neighbours(explorer, size)
    entering = explorer.random_outsider(model) if pick >= size else -1
    if pick < size * (explorer.candidates - size + 1.0):
        drop(model, model.members[below(&explorer.rng, size)])
    if entering >= 0:
        add(model, entering)


cdef void forward_path(Explorer explorer) noexcept nogil:
    """Add the best variable again and again, crossing dips that would stop a local search."""
    cdef Model model
    make_empty(&model)
    explorer.look_beyond(&model)
    while (model.size < min(explorer.max_size, explorer.models.best.model.size + FORWARD_PATIENCE)
           and not explorer.finished()):
        add(&model, explorer.best_addition())
        explorer.look_beyond(&model)


cdef void stage_one(Explorer explorer, long long steps) noexcept nogil:
    cdef Model model
    cdef Entry* current
    cdef long long _step
    cdef int _attempt
    for _step in range(steps):
        if explorer.finished():
            return
        current = explorer.models.draw(&explorer.rng, False)
        for _attempt in range(20):  # every neighbour may be in the list already
            model = current.model
            random_neighbour(explorer, &model)
            if explorer.models.find(model.key) == NULL:
                explorer.visit(&model)
                break


cdef void stage_two(Explorer explorer, long long steps, long long patience) noexcept nogil:
    """Also ends once `patience` steps in a row found nothing better and the best is explored."""
    cdef Model model, base
    cdef Entry* entry
    cdef long long _step, idle = 0
    cdef double best
    cdef int i
    cdef bint outdone
    for _step in range(steps):
        entry = explorer.models.draw(&explorer.rng, True) if idle < patience else (
            explorer.models.best)
        if entry == NULL or entry.explored or explorer.finished():
            return
        entry.explored = True
        model, best = entry.model, explorer.models.best.log_posterior
        explorer.look_beyond(&model)
        # A model that one addition has put out of the list needs no swaps, unless steps are set.
        outdone = patience < steps and explorer.models.find(model.key) == NULL
        for i in range(0 if outdone else model.size):
            base = model
            drop(&base, model.members[i])
            if not explorer.finished():
                explorer.look_beyond(&base)
        idle = 0 if explorer.models.best.log_posterior > best else idle + 1


def bmss(Explorer explorer, int restarts, long long stage1, long long stage2, long long patience,
         int spare=0, long long spare_evaluations=0):
    """Run and merge the restarts; return the best log posterior of each.

    Up to `spare` more follow, until two have found the best model or so many models are scored.
    """
    cdef double[::1] best = np.full(restarts + spare, -INFINITY)
    cdef double top = -INFINITY
    cdef int agreeing = 0
    cdef ModelList merged = explorer.models
    cdef Model model
    cdef int restart
    if restarts > 1:
        explorer.models = ModelList(merged.capacity, exp(merged.log_window))
    with nogil:
        for restart in range(restarts + spare):
            if restart and explorer.finished() or restart >= restarts and (
                    agreeing > 1 or explorer.evaluations > spare_evaluations):
                break
            explorer.models.clear()
            if restart:
                random_model(explorer, &model)
                explorer.visit(&model)
            else:
                forward_path(explorer)
            if explorer.candidates:
                stage_one(explorer, stage1)
                stage_two(explorer, stage2, patience)
            best[restart] = explorer.models.best.log_posterior
            if best[restart] > top + 1e-4:
                top, agreeing = best[restart], 0
            agreeing += best[restart] > top - 1e-4
            if restarts > 1:
                merged.absorb(explorer.models)
    explorer.models = merged
    return np.asarray(best)[np.isfinite(best)]


def polish(Explorer explorer, long long steps, long long patience):
    """Stage 2 again, for models that joined the list later."""
    with nogil:
        stage_two(explorer, steps, patience)


cdef inline bint wins(Explorer explorer, double log_weight, double* log_total) noexcept nogil:
    """Reservoir sampling: whether this item replaces the one drawn so far."""
    if log_weight == -INFINITY:
        return False
    log_total[0] = max(log_total[0], log_weight) + log1p(exp(-abs(log_total[0] - log_weight)))
    return log(uniform(&explorer.rng)) < log_weight - log_total[0]


cdef void shotgun_step(Explorer explorer, Model* model) noexcept nogil:
    cdef Model[3] drawn  # an addition, a swap and a deletion
    cdef double[3] value, total
    cdef Model base
    cdef double base_value, overall = -INFINITY
    cdef int i, j, kind
    for kind in range(3):
        value[kind] = total[kind] = -INFINITY
    for i in range(-1, model.size):
        base, kind = model[0], i >= 0
        if kind:
            drop(&base, model.members[i])
        base_value = explorer.look_beyond(&base)
        if kind and wins(explorer, base_value, &total[2]):
            drawn[2], value[2] = base, base_value
        if model.size == explorer.candidates:
            continue
        if kind:  # putting the member back is no swap
            explorer.scorer.gain[model.members[i]] = BARRED
            explorer.top = loops.largest(&explorer.scorer.gain[0], explorer.scorer.width)
        if wins(explorer, explorer.weigh(), &total[kind]):
            j = explorer.draw_addition()
            add(&base, j)
            drawn[kind], value[kind] = base, explorer.offset + explorer.scorer.gain[j]
    for kind in range(3):
        if wins(explorer, value[kind], &overall):
            model[0] = drawn[kind]


def sss(Explorer explorer):
    """Search until the explorer's budget is spent."""
    cdef Model model
    with nogil:
        random_model(explorer, &model)
        explorer.visit(&model)
        while not explorer.finished():
            shotgun_step(explorer, &model)


def mc3(Explorer explorer):
    """Search until the explorer's budget is spent, counting visits to the listed models."""
    cdef Model model, proposal
    cdef Entry* entry
    cdef double value, proposed
    with nogil:
        random_model(explorer, &model)
        value = explorer.visit(&model)
        while True:
            entry = explorer.models.find(model.key)
            if entry != NULL:
                entry.visits += 1
            if explorer.finished():
                break
            proposal = model
            random_neighbour(explorer, &proposal)
            proposed = explorer.visit(&proposal)
            if log(uniform(&explorer.rng) * neighbours(explorer, proposal.size)
                   / neighbours(explorer, model.size)) < proposed - value:
                model, value = proposal, proposed
