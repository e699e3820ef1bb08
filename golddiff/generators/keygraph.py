"""The order in which a schema's tables can be filled."""

from collections.abc import Iterable
from dataclasses import dataclass

import networkx as nx

from golddiff.engine.schema import ForeignKey, Schema
from golddiff.errors import InputError


@dataclass(frozen=True)
class FillOrder:
    tables: list[str]
    # Nullable keys that close a cycle. They are filled once every table has its rows.
    deferred: list[ForeignKey]


def fill_order(schema: Schema, waits: Iterable[tuple[str, str]] = ()) -> FillOrder:
    """Parents first. `waits` adds pairs of (earlier, later) that no key implies."""
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    graph.add_nodes_from(schema.tables)
    for key in schema.foreign_keys:
        if key.parent != key.table:
            graph.add_edge(key.parent, key.table, key=key)
    graph.add_edges_from(waits)

    deferred = []
    while not nx.is_directed_acyclic_graph(graph):
        cycle = nx.find_cycle(graph)
        keys = [edge[-1] for edge in cycle if isinstance(edge[-1], ForeignKey)]
        nullable = [
            key
            for key in keys
            if all(schema.tables[key.table].columns[name].nullable for name in key.columns)
        ]
        if not nullable:
            tables = " -> ".join([*(edge[0] for edge in cycle), cycle[0][0]])
            raise InputError(
                f"{schema.path}: no row can come first in the cycle {tables}. "
                f"Let one of its keys be NULL: {', '.join(map(str, keys))}."
            )
        graph.remove_edge(nullable[0].parent, nullable[0].table, nullable[0])
        deferred.append(nullable[0])
    return FillOrder(list(nx.lexicographical_topological_sort(graph)), deferred)
