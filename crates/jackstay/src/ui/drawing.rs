//! Gives each node and edge of a change's impact a place on the page.

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, GraphLabel, LayoutOptions, NodeLabel, RankDir, Ranker};
use jackstay_engine::{Impact, ImpactEdge};
use schemars::JsonSchema;
use serde::Serialize;

/// In CSS pixels. A character is one of the page's monospace font, at its widest.
const NODE_HEIGHT: f64 = 46.0;
const CHARACTER_WIDTH: f64 = 7.9;
const PADDING: f64 = 24.0;
const MARGIN: f64 = 8.0;

/// Shorter names get as much room, for the line below them. Longer ones lose their start.
const NAME_CHARACTERS: std::ops::RangeInclusive<usize> = 20..=34;

#[derive(Serialize, JsonSchema)]
pub(super) struct Drawing {
    impact: Impact,
    width: f64,
    height: f64,
    /// In the order of the impact's nodes.
    boxes: Vec<Frame>,
    /// The points of each of its edges.
    lines: Vec<Vec<[f64; 2]>>,
}

#[derive(Serialize, JsonSchema)]
struct Frame {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    title: String,
    place: String,
}

impl Frame {
    fn side(&self, is_right: bool) -> [f64; 2] {
        [self.x + if is_right { self.width } else { 0.0 }, self.y + self.height / 2.0]
    }
}

fn end_of(text: &str, most: usize) -> String {
    match text.chars().count().checked_sub(most) {
        None | Some(0) => text.to_owned(),
        Some(more) => ['…'].into_iter().chain(text.chars().skip(more + 1)).collect(),
    }
}

impl Drawing {
    pub fn of(impact: Impact) -> Self {
        let options = GraphOptions { directed: true, multigraph: true, compound: true };
        let (mut graph, mut boxes) = (Graph::with_options(options), Vec::new());
        for (number, node) in impact.nodes.iter().enumerate() {
            let title = end_of(&node.name, *NAME_CHARACTERS.end());
            let room = title.chars().count().max(*NAME_CHARACTERS.start());
            let (width, height) = (room as f64 * CHARACTER_WIDTH + PADDING, NODE_HEIGHT);
            graph.set_node(
                number.to_string(),
                Some(NodeLabel { width, height, ..Default::default() }),
            );
            let place = end_of(&format!("{}:{}", node.path, node.line), room);
            boxes.push(Frame { x: 0.0, y: 0.0, width, height, title, place });
        }
        let ends =
            Vec::from_iter(impact.edges.iter().map(|it| [it.from, it.to].map(|it| it.to_string())));
        for [from, to] in &ends {
            graph.set_edge(from, to, Some(EdgeLabel::default()), None);
        }
        let options = LayoutOptions {
            rankdir: RankDir::LR,
            ranker: Ranker::NetworkSimplex,
            nodesep: 18.0,
            edgesep: 8.0,
            ranksep: 64.0,
            marginx: MARGIN,
            marginy: MARGIN,
            ..Default::default()
        };
        if !boxes.is_empty() {
            dagre::layout(&mut graph, Some(options));
        }
        for (number, frame) in boxes.iter_mut().enumerate() {
            let centre = graph.node(&number.to_string()).and_then(|it| it.x.zip(it.y));
            let (x, y) = centre.unwrap_or_default();
            (frame.x, frame.y) = (x - frame.width / 2.0, y - frame.height / 2.0);
        }
        // An edge leaves a box at its right side and meets one at its left.
        let line = |(edge, [from, to]): (&ImpactEdge, &[String; 2])| {
            let points = graph.edge(from, to, None).map_or(&[][..], |it| &it.points);
            let bends = points.iter().skip(1).take(points.len().saturating_sub(2));
            let (from, to) = (&boxes[edge.from], &boxes[edge.to]);
            let (start, end) = (from.side(from.x < to.x), to.side(to.x < from.x));
            [start].into_iter().chain(bends.map(|it| [it.x, it.y])).chain([end]).collect()
        };
        let lines = impact.edges.iter().zip(&ends).map(line).collect();
        let size = graph.graph_label::<GraphLabel>().map(|it| (it.width, it.height));
        let (width, height) = size.unwrap_or_default();
        Self { width, height, boxes, lines, impact }
    }
}
