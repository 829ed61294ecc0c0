"""Figures of a selection, in colours and dashes that stay apart for colour-blind readers."""

from typing import TYPE_CHECKING, Any

import numpy as np

from evowatt._library import choice

try:
    from matplotlib import pyplot, ticker
except ImportError as failure:
    raise ImportError("plots need matplotlib: pip install matplotlib") from failure

if TYPE_CHECKING:
    from evowatt._selector import FeatureSelector

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#666666"
_MOST_BARS, _MOST_CURVES, _LONGEST_NAME = 20, 8, 28


def _label_sizes(selector: "FeatureSelector", axes: Any) -> None:
    axes.set_xlabel("feature groups" if selector.selected_.groups else "features")
    axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))


def _legend_below(axes: Any) -> None:
    axes.legend(
        frameon=False, fontsize="small", ncols=3, loc="upper center", bbox_to_anchor=(0.5, -0.18)
    )


def _label_rows(axes: Any, names: list[str]) -> None:
    names = [own if len(own) <= _LONGEST_NAME else own[: _LONGEST_NAME - 1] + "…" for own in names]
    axes.set_yticks(range(len(names)), names, fontsize="small", parse_math=False, usetex=False)
    axes.set_ylim(len(names) - 0.4, -0.6)


def _effects(selector: "FeatureSelector", axes: Any) -> None:
    if not (effects := getattr(selector, "effects_", [])[:_MOST_BARS]):
        raise ValueError("this fit has no effects, which need a target")
    task, sizes = selector.search_.task, [effect.size for effect in effects]
    axes.hlines(range(len(sizes)), [at.low for at in sizes], [at.high for at in sizes], BLUE)
    axes.plot(sizes, range(len(sizes)), "o", color=BLUE)
    axes.axvline(int(task == "survival"), color=GREY, ls=":")
    _label_rows(axes, [effect.name for effect in effects])
    label = {"regression": "correlation", "survival": "hazard ratio per deviation"}.get(task)
    if not label:
        side = selector.positive_ if len(effects[0].means) == 2 else "its highest class"
        label = f"Cohen's d, positive if up in {side}"
    axes.set_xlabel(label, parse_math=False)
    axes.set_title("Effects, biased upwards by the selection")
    if task == "survival":
        axes.set_xscale("log")


def _predictions(selector: "FeatureSelector", axes: Any) -> None:
    if not (held_out := selector.held_out_) or not (rows := held_out.predictions):
        raise ValueError("there are no held-out predictions with folds=0 or kmeans")
    if selector.search_.task == "regression":
        first = rows.repeat == 0
        axes.plot(rows.observed[first], rows.prediction[first], ".", color=BLUE)
        axes.axline([rows.observed.mean()] * 2, slope=1, color=GREY, ls=":")
        axes.set(title="Held-out predictions", xlabel="observed", ylabel="predicted")
        return
    if groups := held_out.risk_groups:
        for name, curve, dashes in ("low", groups.low, "-"), ("high", groups.high, "--"):
            times, shares = np.vstack([(0, 1), curve.steps[:, :2]]).T
            colour = BLUE if name == "low" else ORANGE
            axes.step(times, shares, dashes, where="post", color=colour, label=f"{name} risk")
        axes.set(title="Held-out risk groups", xlabel="time", ylabel="without the event")
    elif held_out.by_class:
        labels = [selector.positive_] if len(held_out.by_class) == 2 else list(held_out.by_class)
        for label in labels[:_MOST_CURVES]:
            own = held_out.by_class[label]
            axes.plot(*own.roc.T, label=f" {label} (AUC {float(own.auc):.2f})".replace("$", r"\$"))
        axes.plot([0, 1], [0, 1], ":", color=GREY)
        axes.set(title="Held-out ROC", xlabel="false positive rate", ylabel="true positive rate")
    else:
        return
    axes.legend(frameon=False, fontsize="small")


def _spectrum(selector: "FeatureSelector", axes: Any) -> None:
    if (means := getattr(selector, "spectrum_", None)) is None:
        raise ValueError("the spectrum needs `bands`, or preprocess 'snv' or 'derivative'")
    axes.plot(means, color=GREY)
    for column in selector.selected_.indices:
        axes.axvspan(column - 0.5, column + 0.5, color=BLUE, alpha=0.25, lw=0)
    axes.set(title="The selection on the mean spectrum", xlabel="column", ylabel="mean value")


def _scores(selector: "FeatureSelector", axes: Any) -> None:
    if not (held_out := selector.held_out_):
        raise ValueError("there are no held-out scores with folds=0 or kmeans")
    points = held_out.by_size
    sizes, own = [at.size for at in points], [at.headline for at in points]
    axes.fill_between(
        sizes, [at.low for at in own], [at.high for at in own], color=BLUE, alpha=0.15, lw=0
    )
    axes.plot(sizes, own, "o-", color=BLUE, markersize=3, label="evowatt, with 95% interval")
    if held_out.linear:
        axes.plot(sizes, [at.lasso.headline for at in points], "--", color=ORANGE, label="lasso")
    axes.plot(sizes, [at.anova.headline for at in points], "-.", color=GREEN, label="ANOVA")
    standings = getattr(held_out, held_out.model)
    if everything := standings.get("all_features"):
        axes.axhline(everything.headline, color="black", lw=1, label="all features")
    axes.axhline(held_out.chance, color=GREY, ls=":", label="chance")
    star = {"color": "black", "markersize": 11, "label": "selected"}
    axes.plot(selector.selected_.size, held_out.headline, "*", **star)
    measure = {"regression": "R²", "survival": "concordance"}.get(
        selector.search_.task, "balanced accuracy"
    )
    model = {"knn": "k-NN", "linear": "linear model", "blend": "the blend"}[held_out.model]
    axes.set(title=f"Held-out score of {model}", ylabel=measure)
    _label_sizes(selector, axes)
    _legend_below(axes)


def _front(selector: "FeatureSelector", axes: Any) -> None:
    chosen = selector.selected_
    if chosen.search_loss is None:
        across, up = "within", "between"
        axes.set(xlabel="distance within clusters", ylabel="distance between clusters")
    else:
        across, up = "size" if chosen.cost is None else "cost", "search_loss"
        axes.set(xlabel="cost", ylabel="search loss (not a held-out score)")
    if across == "size":
        _label_sizes(selector, axes)
    x, y = ([getattr(subset, name) for subset in selector.front_] for name in (across, up))
    axes.plot(x, y, "o-", color=BLUE, markersize=3)
    axes.plot(
        getattr(chosen, across),
        getattr(chosen, up),
        "*",
        color="black",
        markersize=11,
        label="selected",
    )
    axes.set_title("Front of the search")
    axes.legend(frameon=False, fontsize="small")


def _stability(selector: "FeatureSelector", axes: Any) -> None:
    stability, held_out = selector.stability_, selector.held_out_
    members = stability.panel[:_MOST_BARS]
    if not held_out:
        raise ValueError("stability needs folds")
    places = np.arange(len(members))
    counts = np.array([stability.folds.get(member.name, 0) for member in members])
    shares = counts / (held_out.folds * held_out.repeats)
    confirmed = np.array([member.confirmed for member in members])
    for rows, label, alpha in (confirmed, "confirmed", 1), (~confirmed, "not confirmed", 0.3):
        if rows.any():
            axes.barh(places[rows], shares[rows], color=BLUE, alpha=alpha, label=label)
    _label_rows(axes, [member.name for member in members])
    shown = f", first {len(members)} of {len(stability.panel)}" * (
        len(stability.panel) > _MOST_BARS
    )
    axes.set(title="Stability" + shown, xlabel="share of the folds that chose it", xlim=(0, 1))
    _legend_below(axes)


def _energy(selector: "FeatureSelector", axes: Any) -> None:
    trace = selector.run_.trace
    edges = np.concatenate([[0], trace.seconds])
    if selector.energy_.joules is not None:
        axes.stairs(trace.measured_watts, edges, baseline=None, color=BLUE, label="measured")
    if selector.energy_.estimate:
        style = {"color": ORANGE, "ls": "--", "label": "CPU, estimated from time"}
        axes.stairs(trace.estimated_watts, edges, baseline=None, **style)
    axes.set(xlabel="seconds", ylabel="watts", xlim=(0, None), ylim=(0, 1.3 * axes.get_ylim()[1]))
    axes.set_title("Power")
    axes.legend(
        frameon=False, fontsize="small", title=str(selector.energy_), title_fontsize="small"
    )


_PLOTS = {
    "effects": _effects,
    "predictions": _predictions,
    "scores": _scores,
    "stability": _stability,
    "spectrum": _spectrum,
    "front": _front,
    "energy": _energy,
}


def plot(selector: "FeatureSelector", kind: str | None, axes: Any) -> Any:
    if kind is not None:
        choice("kind", kind, list(_PLOTS))
        axes = axes or pyplot.subplots(layout="constrained")[1]
        _PLOTS[kind](selector, axes)
        axes.spines[["top", "right"]].set_visible(False)
        return axes
    if axes is not None:
        raise ValueError("name the kind of plot to draw on these axes")
    held_out = selector.held_out_
    has = {
        "effects": getattr(selector, "effects_", None),
        "predictions": held_out and held_out.predictions,
        "scores": held_out,
        "stability": held_out,
        "spectrum": getattr(selector, "spectrum_", None) is not None,
    }
    kinds = [name for name in _PLOTS if has.get(name, True)]
    rows = (len(kinds) + 1) // 2
    figure = pyplot.figure(figsize=(11, 4 * rows), layout="constrained")
    for place, name in enumerate(kinds, 1):
        plot(selector, name, figure.add_subplot(rows, 2, place))
    return figure
