"""Groups of samples that are not independent, and the search for ones the user has not named."""

import re

import pandas as pd

from taxasift.curation.dates import are_dates
from taxasift.curation.ledger import Bookkeeper
from taxasift.curation.targets import infer_task
from taxasift.curation.values import as_labels, metadata_column, numeric_share, without_missing
from taxasift.errors import InputError, quote_some
from taxasift.io.community import Community
from taxasift.io.identifiers import parts_of_ids
from taxasift.spec.targets import GroupPattern

_UNIT = (
    r"u?subj(ect)?|pat(ient)?|pt(?= ?[in])|participant|proband|ind(iv(idual|iduum)?)?"
    r"|person|volunteer|donor"
    r"|child|infant|baby|mother|woman|resident|athlete|dam|twin|pair|couple|fam(ily)?|household|hh"
    r"|house|home|animal|mouse|mice|rat|pig(let)?|sow|cow|calf|horse|goat|sheep|dog|cat|chicken"
    r"|bird|fish|bee|coral|ear ?tag|host|plant|tree|colony|hive|nest|cage|litter|pen|herd|flock"
    r"|tank|aquarium|pond|(bio)?reactor|mesocosm|microcosm|bottle|jar|chamber|pot|site|station"
    r"|location|locality|(sampling|transect) point|(sub)?plot|quadrat|block|transect|field|farm"
    r"|vineyard|orchard|core|lake|river|stream|reef|port|village|(bio|tech)?rep(licate)?|pid|mrn"
    r"|sujet|sujeto|paciente|paziente|individuo?|tier|maus|standort|parcel(le|a)|sitio"
)
_NUMBERING = r"ids?|identifier|code|name|number|num|no|nr|label|key"
_VERSION = r"\d+|new|old|orig(inal)?|anon(ymi[sz]ed)?|unique"
_NAMES_A_UNIT = re.compile(rf"(^| )({_UNIT})( ?({_NUMBERING})| ({_VERSION}))*$")
_DESCRIBES_A_UNIT = re.compile(
    r"body|anatom|tissue|tumou?r|lesion|biopsy|disease|skin|common|scientific|. (cat|ind|tier)$"
    r"|\b(in|inside|outside|per|of|with|has|is|from|to|age|sex)\b|^(n|num|number|count) "
    r"|(sampling|contact) person|^(host|animal|plant|fish|dog|cat|chicken|twin|tier)( name)?$"
)
_NEVER_A_UNIT = re.compile(
    r"barcode|primer|index|\b(well(?! id)|plate|run|lane|batch|kit|pool|flow ?cell|extraction|tax"
    r"|taxon|age|agegroup|stage|tnm|icd|score|dose|day|week|month|year|visit|treatment|diagnosis"
    r"|country|state|nationality|ethnicity|race|occupation|lat|lon|latitude|longitude)s?\b"
    r"|date|time|^(mid|depth|temp(erature)?|ph|salinity|concentration)\b"
)
# Answers, classes and parts of the body, which a column called "patient" or "site" may hold.
_NO_UNIT = (
    r"(?i)y(es)?|no?|true|false|[01]|case|control|healthy|patient|gut|stool|f(a?ec)(es|al)|saliva"
    r"|oral|mouth|tongue|skin|nose|nasal|vagina|ileum|colon|rectum|ca?ecum|(left |right )?palm"
)
# Phrases, readings such as SSW_3.1, and barcodes.
_NO_CODE = r"\s\D|\D\d+\.\d$|^[ACGTNacgtn]{6,}$"


def group_candidates(community: Community, target_column: str) -> list[str]:
    """The metadata columns that look like a repeated subject, site or replicate."""
    values = without_missing(metadata_column(community, target_column))
    values = values[values != ""]
    classes = as_labels(values) if infer_task(values) == "classification" else None
    metadata = community.metadata.loc[values.index].drop(columns=values.name)
    return repeated_columns(metadata, classes)


def repeated_columns(metadata: pd.DataFrame, classes: pd.Series | None) -> list[str]:
    """The likeliest first. One that only restates the class is no group."""
    merit = {}
    for name in metadata.columns:
        values = without_missing(metadata[name].astype(object))
        values = as_labels(values[values != ""])
        if _looks_repeated(name, values, metadata):
            is_class = classes is not None and _coincide(values, classes[values.index])
            if not is_class:
                # Bare numbers may only be a reading taken once at each site.
                is_clear = bool(_NAMES_A_UNIT.search(_words(name))) or numeric_share(values) < 1
                merit[name] = (is_clear, values.nunique())
    return sorted(merit, key=merit.__getitem__, reverse=True)


def _words(name: str) -> str:
    plain = re.sub(r"[\[(].*?[\])]", "", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", plain.lower()))


def _looks_repeated(name: str, values: pd.Series, metadata: pd.DataFrame) -> bool:
    sizes, n_samples = values.value_counts(), len(metadata)
    repeated_share = sizes[sizes > 1].sum() / max(n_samples, 1)
    if len(sizes) < 2 or repeated_share < 0.05:
        return False
    words = _words(name)
    has_codes = len(sizes) >= 5 and sizes.index.str.contains(r"\d").all()
    # Without digits, it takes more groups to tell names of individuals from categories.
    are_many = len(sizes) >= (8 if has_codes else max(12, n_samples / 10))
    if _NAMES_A_UNIT.search(words):
        is_category = sizes.index.str.fullmatch(_NO_UNIT).all()
        # With many values, even a bare "host" or "animal" names individuals, not their species.
        names_individuals = " " not in words and (has_codes or are_many)
        return not is_category and (names_individuals or not _DESCRIBES_A_UNIT.search(words))
    # Under any other name, only many small groups give a column away.
    are_small = sizes.iloc[0] <= n_samples / 5 and repeated_share >= 0.6
    if not (are_many and are_small) or _NEVER_A_UNIT.search(words) or are_dates(values):
        return False
    if re.search(r"id( \d+)?$", words) and not re.search(r"(ac|lip|flu|sol)id$", words):
        return True
    if sizes.index.str.fullmatch(r"\d+").all():
        return _numbers_individuals(values, metadata.drop(columns=name))
    return numeric_share(values) < 0.5 and not sizes.index.str.contains(_NO_CODE).any()


def _numbers_individuals(numbers: pd.Series, others: pd.DataFrame) -> bool:
    """Whether whole numbers are codes. Measurements tie only by chance."""
    sizes = numbers.value_counts()
    # Chance gives group sizes a variance near their mean; a sampling design gives far less.
    if sizes.mean() >= 2 and sizes.var() < sizes.mean() / 10:
        return True
    if len(numbers) - len(sizes) < 20:
        return False
    # A trait such as sex stays with a subject, yet does not follow the order of the numbers.
    in_order = numbers.astype(float).sort_values().index
    is_tie = numbers[in_order].duplicated().to_numpy()[1:]
    for trait in others.loc[in_order].to_numpy().T:
        changes = trait[1:] != trait[:-1]
        n_levels = len(set(trait))
        if not changes[is_tie].any() and changes.sum() >= max(2 * n_levels, len(sizes) / 4):
            return True
    return False


def _coincide(groups: pd.Series, classes: pd.Series) -> bool:
    """Whether holding out a group always takes a whole class with it, for all classes but one."""
    return bool((groups.groupby(classes).nunique() > 1).sum() < 2)


def group_labels(book: Bookkeeper, group: str | GroupPattern) -> pd.Series:
    """Each sample's group, or "" where it has none."""
    if isinstance(group, str):
        return as_labels(without_missing(book.column(group)))
    samples = book.community.table.samples
    labels = pd.Series(parts_of_ids(samples, group.pattern), samples, dtype=object)
    if len(unmatched := samples[(labels == "").to_numpy() & book.kept]):
        raise InputError(
            f"The `group` pattern {group.pattern!r} does not fit the samples "
            f"{quote_some(unmatched)}. Widen the pattern, or drop them."
        )
    return labels


def check_groups(groups: pd.Series, classes: pd.Series | None, book: Bookkeeper) -> None:
    name = repr(groups.name) if groups.name else "the pattern"
    if groups.nunique() < 2:
        raise InputError(
            f"`group` {name} puts all samples in {groups.iloc[0]!r}, so none can be held out. "
            "Choose another column, or `group: none`."
        )
    book.notes.append(f"Samples fall into {groups.nunique():,} groups by {name}.")
    if classes is None:
        return
    n_groups = groups.groupby(classes).nunique()
    confined = n_groups.index[n_groups == 1]
    if _coincide(groups, classes):
        raise InputError(
            f"`group` {name} coincides with the class: all samples of {quote_some(confined)} lie "
            "in one group each, so a held-out class would never have been seen. Choose a group "
            "that cuts across the classes, or `group: none`."
        )
    if len(confined):
        book.notes.append(
            f"The classes {quote_some(confined)} each lie in one group, so they cannot be "
            "predicted when that group is held out."
        )


def refuse_unnamed_groups(metadata: pd.DataFrame, classes: pd.Series | None) -> None:
    if candidates := repeated_columns(metadata, classes):
        counted = ", ".join(
            f"{name!r} ({metadata[name].nunique()} values)" for name in candidates[:6]
        )
        raise InputError(
            f"The samples look repeated by {counted}. Related samples on both sides of a split "
            f"inflate the score. Set `group: {candidates[0]}` (or another column) to keep them "
            "together, or `group: none` if the samples are independent."
        )
