//! Plays the showreel, or the file that is named: `cargo run --release --example player -- Fox.glb`.
//!
//! With no display it writes a GIF, and says where.

mod showreel;

fn main() -> kinora::Result<()> {
    kinora::cli::run_or_play(showreel::showreel)
}
