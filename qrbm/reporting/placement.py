"""Where to draw each node and edge, in inches, so that labels stay legible."""

from collections.abc import Mapping, Sequence

import networkx as nx
import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Sizes = Mapping[str, tuple[float, float]]

_GAP = 0.14
_MOST_SPRING_NODES = 400
_LANDMARKS = 30
_BENDS = np.array([0, 0.15, -0.15, 0.3, -0.3, 0.5, -0.5, 0.75, -0.75, 1, -1])


def place_graph(graph: nx.Graph, sizes: Sizes, least_width: float) -> dict[str, Points]:
    """Lay out each component, and set them in rows from the largest down. y grows downwards from 0."""
    order = {name: position for position, name in enumerate(graph)}
    parts = []
    by_shape: dict[object, Points] = {}  # a large graph has thousands of like pairs and triangles
    for members in sorted(nx.connected_components(graph), key=len, reverse=True):
        names = sorted(members, key=order.__getitem__)
        component = nx.Graph()
        component.add_nodes_from(names)
        component.add_edges_from(graph.edges(names))
        boxes = np.array([sizes[name] for name in names])
        shape = (tuple(nx.convert_node_labels_to_integers(component).edges), boxes.tobytes())
        if shape not in by_shape:
            by_shape[shape] = _place_component(component, boxes)
        centres = by_shape[shape].copy()
        centres -= (centres - boxes / 2).min(axis=0)
        parts.append((names, centres, (centres + boxes / 2).max(axis=0)))
    extents = [extent for _, _, extent in parts]
    area = sum(np.prod(extent + 3 * _GAP) for extent in extents)
    corners = set_in_rows(extents, max(least_width, 1.2 * np.sqrt(area)), 3 * _GAP)
    return {
        name: corner + centre
        for (names, centres, _), corner in zip(parts, corners, strict=True)
        for name, centre in zip(names, centres, strict=True)
    }


def set_in_rows(extents: Sequence[Points], width: float, gap: float) -> list[Points]:
    """The top left corner of each box, when they are set like words in lines of this width."""
    width = max([width, *(extent[0] for extent in extents)])
    corners, x, y, row_height = [], 0.0, 0.0, 0.0
    for box_width, box_height in extents:
        if x + box_width > width:
            x, y, row_height = 0.0, y + row_height + gap, 0.0
        corners.append(np.array([x, y]))
        x, row_height = x + box_width + gap, max(row_height, box_height)
    return corners


def route(
    ends: Sequence[tuple[str, str]], places: Mapping[str, Points], sizes: Sizes, page: Points
) -> list[Points]:
    """A line for each edge, bent as little as will keep it from behind the labels of other nodes."""
    position = {name: index for index, name in enumerate(places)}
    centres = np.array(list(places.values()))
    reach = np.array([sizes[name] for name in places]) / 2 + _GAP / 3
    progress = np.linspace(0, 1, 41)[:, None]
    bulges = _BENDS[:, None, None] * progress * (1 - progress)
    lines = []
    for source, target in ends:
        along = places[target] - places[source]
        curves = places[source] + progress * along + bulges * along[::-1] * (1, -1)
        near = (
            (centres + reach > curves.min(axis=(0, 1))) & (centres - reach < curves.max(axis=(0, 1)))
        ).all(axis=1)
        near[[position[source], position[target]]] = False
        hidden = (
            (np.abs(curves[:, :, None] - centres[near]) < reach[near]).all(axis=3).any(axis=1).sum(axis=1)
        )
        off_page = ((curves < -_GAP) | (curves > page + _GAP)).any(axis=(1, 2))
        lines.append(curves[np.where(off_page, np.inf, hidden).argmin()])
    return lines


def _place_component(component: nx.Graph, boxes: Points) -> Points:
    nodes = len(component)
    if nodes > _MOST_SPRING_NODES:
        centres = _by_landmarks(component)
        centres *= np.sqrt(nodes * np.prod(boxes.mean(axis=0) + _GAP)) / centres.std()
        return _spread(centres, boxes) if nodes <= 1000 else centres
    if nodes > 3 and nx.density(component) > 0.25 and component.number_of_edges() >= 1.5 * nodes:
        return _on_circle(component, boxes)
    centres = np.array(list(nx.kamada_kawai_layout(component).values()))
    centres -= centres.mean(axis=0)
    centres = centres @ np.linalg.svd(centres, full_matrices=False)[2].T  # the long way lies across the page
    ends = np.array(nx.convert_node_labels_to_integers(component).edges)
    length = np.median(np.linalg.norm(centres[ends[:, 0]] - centres[ends[:, 1]], axis=1))
    scale = (boxes.mean(axis=0) + 0.75) / length
    # A tangled graph has few long paths to stretch it, so it needs room by its number of nodes.
    room = 4 * nodes * np.prod(boxes.mean(axis=0) + _GAP) / np.prod(np.ptp(centres * scale, axis=0) + 1)
    return _spread(centres * scale * max(1, np.sqrt(room)), boxes, ends)


def _on_circle(component: nx.Graph, boxes: Points) -> Points:
    """In a dense graph, a circle leaves the middle to the edges. Close neighbours sit together."""
    groups = nx.community.greedy_modularity_communities(component)
    group_of = {name: number for number, group in enumerate(groups) for name in group}
    seats = np.argsort(np.argsort([group_of[name] for name in component], kind="stable"))
    angles = 2 * np.pi * seats / len(seats)
    centres = np.column_stack([np.sin(angles), -np.cos(angles)])
    needed = (boxes[:, None] + boxes) / 2 + 2 * _GAP
    radii = (needed / np.maximum(np.abs(centres[:, None] - centres), 1e-9)).min(axis=2)
    np.fill_diagonal(radii, 0)
    return centres * max(radii.max(), 0.55 * np.sqrt(len(seats)))


def _by_landmarks(component: nx.Graph) -> Points:
    """Project the distances from a few far-apart nodes onto their two main axes, in linear time."""
    names = list(component)
    distances, nearest = [], np.full(len(names), np.inf)
    for _ in range(_LANDMARKS):
        found = nx.single_source_shortest_path_length(component, names[int(nearest.argmax())])
        distances.append([found[name] for name in names])
        nearest = np.minimum(nearest, distances[-1])
    squares = np.square(distances, dtype=float).T
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    axes = np.linalg.svd(squares, full_matrices=False)[0][:, :2]
    # Nodes with the same distances would otherwise coincide.
    return axes + np.random.default_rng(0).normal(0, 0.03 * axes.std(), axes.shape)


def _spread(centres: Points, boxes: Points, ends: NDArray[np.intp] | None = None) -> Points:
    """Push labels off each other, and at first also off the edges that pass behind them."""
    first, second = np.triu_indices(len(centres), 1)
    needed = (boxes[first] + boxes[second]) / 2 + _GAP
    centres = centres + np.random.default_rng(0).normal(0, 1e-3, centres.shape)
    for step in range(400):
        clearing = ends is not None and step < 60 and 1 < len(ends) <= 1000
        if clearing and ends is not None:
            centres += _off_edges(centres, boxes, ends)
        apart = centres[first] - centres[second]
        closeness = (np.abs(apart) / needed).max(axis=1)
        close = np.flatnonzero(closeness < 1)
        if not close.size and not clearing:
            break
        push = apart[close] * ((1.05 / closeness[close] - 1) / 3)[:, None]
        np.add.at(centres, first[close], push)
        np.add.at(centres, second[close], -push)
        if step > 60:
            centres *= 1.01
    return centres


def _off_edges(centres: Points, boxes: Points, ends: NDArray[np.intp]) -> Points:
    start = centres[ends[:, 0]]
    along = centres[ends[:, 1]] - start
    length = np.linalg.norm(along, axis=1)
    along /= length[:, None]
    across = along[:, ::-1] * (1, -1)
    progress = centres @ along.T - (start * along).sum(axis=1)
    offset = centres @ across.T - (start * across).sum(axis=1)
    depth = boxes @ np.abs(across).T / 2 + _GAP / 2 - np.abs(offset)
    crossed = (depth > 0) & (progress > 1e-6) & (progress < length - 1e-6)
    return np.clip(np.where(crossed, depth * np.sign(offset), 0) @ across / 2, -_GAP, _GAP)
