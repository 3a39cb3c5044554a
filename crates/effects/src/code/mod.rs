//! Works out what inline code and scripts in other languages would do, by their calls.

mod world;

pub use world::World;
