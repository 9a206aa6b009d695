"""The taxa that each selector keeps in each split, from as few fits as will do."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from taxasift.data.pair import Pair
from taxasift.grid.cells import OK, Cell, Outcome
from taxasift.grid.costs import cost_of
from taxasift.grid.engine import Engine
from taxasift.grid.ensembles import combine
from taxasift.grid.rankings import AUTO_SIZES, choose_size, rank_taxa
from taxasift.grid.recipes import ENSEMBLES, KEEP_ALL, Recipe
from taxasift.grid.splits import Part
from taxasift.grid.workflows import Selection
from taxasift.storage.digests import digest

KEPT_NOTHING = "the selector kept no taxon"

Names = tuple[str, str]


@dataclass(frozen=True)
class Choice:
    """A selector's features in one split, best first; None stands for all of them."""

    status: str = OK
    features: list[str] | None = None
    scores: list[float] = field(default_factory=list)
    votes: list[int] = field(default_factory=list)
    seconds: float = 0.0
    skill: float = 0.0
    n_available: int = 0


@dataclass(frozen=True)
class _Request:
    """One ranking cut at one size. Requests with the same `ranking` share a fit."""

    unsized: Selection
    size: int | str | None
    ranking: str
    needs_inner_folds: bool

    @property
    def sizes(self) -> list[int]:
        if isinstance(self.size, str):
            return list(AUTO_SIZES)
        return [self.size] if self.size else []


def choose_taxa(
    pair: Pair, parts: list[Part], selections: dict[Names, Selection], engine: Engine, label: str
) -> list[dict[Names, Choice]]:
    """For each split, the choice of each transform and selector."""
    requests = {names: _requests(selection) for names, selection in selections.items()}
    all_requests = [(names[0], request) for names, some in requests.items() for request in some]
    sizes: dict[str, set[int]] = defaultdict(set)
    for _, request in all_requests:
        sizes[request.ranking].update(request.sizes)

    cells: dict[tuple, Cell] = {}
    for position, part in enumerate(parts):
        for transform, request in all_requests:
            cost, fold = cost_of(request.unsized.selector), (transform, position)
            arguments = (part, request.unsized, sorted(sizes[request.ranking]))
            cells[position, request.ranking] = Cell(rank_taxa, arguments, cost, fold)
            if request.needs_inner_folds:
                arguments = (part, request.unsized, request.sizes)
                inner_cost = 2 * cost + 10 * len(request.sizes)
                cells[position, request.ranking, request.size] = Cell(
                    choose_size, arguments, inner_cost, fold
                )
    outcomes = engine.run(pair, cells, label)

    def choice(position: int, names: Names) -> Choice:
        members = [
            _cut(r, outcomes[position, r.ranking], outcomes.get((position, r.ranking, r.size)))
            for r in requests[names]
        ]
        return _assemble(selections[names].selector.use, members)

    return [{names: choice(at, names) for names in selections} for at in range(len(parts))]


def _requests(selection: Selection) -> list[_Request]:
    rule = selection.selector.use

    def request(recipe: Recipe) -> _Request:
        unsized = Selection(selection.transform, recipe.sized(None))
        is_weighed = rule == "weighted_vote" and recipe.size is not None
        ranking = digest(unsized, recipe.size is None)
        return _Request(unsized, recipe.size, ranking, recipe.size == "auto" or is_weighed)

    if rule == KEEP_ALL:
        return []
    members = selection.selector.steps if rule in ENSEMBLES else [selection.selector]
    return [request(member) for member in members]


def _cut(request: _Request, ranking: Outcome, inner: Outcome | None) -> Choice:
    if inner is None or not request.needs_inner_folds:
        inner = {"status": OK, "size": request.size, "skill": 0.0, "seconds": 0.0}
    for outcome in (ranking, inner):
        if outcome["status"] != OK:
            return Choice(outcome["status"], [])
    features, scores = ranking["features"][: inner["size"]], ranking["scores"][: inner["size"]]
    seconds = ranking["seconds"] + inner["seconds"]
    votes = [1] * len(features)
    return Choice(OK, features, scores, votes, seconds, inner["skill"], ranking["n_available"])


def _assemble(rule: str, members: list[Choice]) -> Choice:
    if not members:
        return Choice()
    choice = next((member for member in members if member.status != OK), members[0])
    if choice.status != OK:
        return choice
    if rule in ENSEMBLES:
        chosen = [member.features or [] for member in members]
        combined = combine(rule, chosen, [member.skill for member in members])
        seconds = sum(member.seconds for member in members)
        choice = Choice(OK, *combined, seconds, n_available=choice.n_available)
    return choice if choice.features else replace(choice, status=KEPT_NOTHING)
