//! The four kinds of flipbook, side by side, each with another way of playing.

use std::f32::consts::TAU;

use kinora::prelude::*;

const INK: Color = Color::hex(0x171a2b);
const PAPER: Color = Color::hex(0xf2eee6);
const ORANGE: Color = Color::hex(0xff8a4c);
const MINT: Color = Color::hex(0x4fd6b0);
const LILAC: Color = Color::hex(0x9d8cff);

fn main() -> kinora::Result<()> {
    let mut stage = Stage::new();
    stage.add(Background::new(INK));
    stage.add(Text::new("Flipbooks").size(0.9).fill(PAPER).at(0.0, 3.1, 0.0));
    let captions = [
        (-5.4, "Sprite cels", "own durations, looped"),
        (-1.8, "Vertex runs", "six frames, blended"),
        (1.8, "Index runs", "ping-pong"),
        (5.4, "Whole meshes", "reversed"),
    ];
    for (x, title, note) in captions {
        stage.add(Text::new(title).size(0.42).fill(PAPER).at(x, -2.3, 0.0));
        stage.add(Text::new(note).size(0.28).fill(PAPER.with_alpha(0.55)).at(x, -2.9, 0.0));
    }

    let blob = stage.add(blob()?.fit(3.0).at(-5.4, 0.0, 0.0));
    stage.play(blob.flipbook().durations([0.2, 0.15, 0.1, 0.25, 0.1]).repeat(5));

    let flag = stage.add(flag()?.turned(Vec3::X, degrees(15.0)).at(-1.8, 0.0, 0.0));
    stage.add_to(flag, Solid::cylinder(0.05, 2.9).material(PAPER).at(-1.33, -0.05, 0.0));
    stage.play(flag.flipbook().over(1.0).blended().repeat(4));

    let stairs = stage.add(stairs()?.turned(Vec3::X, degrees(25.0)).at(1.8, 0.0, 0.0));
    stage.add_to(stairs, Solid::cylinder(0.09, 2.8).material(PAPER));
    stage.play(stairs.flipbook().fps(15.0).ping_pong().repeat(2));

    let gem = stage.add(gems()?.turned(Vec3::X, degrees(20.0)).at(5.4, 0.0, 0.0));
    stage.play(gem.flipbook().over(2.0).reverse().repeat(2));

    kinora::run(stage)
}

/// A hopping blob, in five cells of an atlas.
fn blob() -> kinora::Result<Sprite> {
    const ROWS: [&str; 12] = [
        "............ ............ ............ ....oooo.... ............",
        "............ ............ .....oo..... ..oo++oooo.. ............",
        "............ ............ ....o+oo.... ..o+oooooo.. ....oooo....",
        "............ ............ ...o+oooo... .ooo#oo#ooo. ...o++ooo...",
        "............ ............ ...o#oo#o... .ooo#oo#ooo. ..o+oooooo..",
        "....oooo.... ............ ...o#oo#o... .oooo##oooo. ..oooooooo..",
        "..oo++oooo.. ............ ...oooooo... ..-oooooo-.. ..oo#oo#oo..",
        "..o+oooooo.. ...oooooo... ...oooooo... ....----.... ..oo#oo#oo..",
        ".ooo#oo#ooo. .oo++oooooo. ...-oooo-... ............ ..-oooooo-..",
        ".ooo#oo#ooo. ooo##oo##ooo ....----.... ............ ...------...",
        ".oooooooooo. oooooooooooo ............ ............ ............",
        "..--------.. .----------. ...______... ....____.... ...______...",
    ];
    let pixel = |letter| match letter {
        'o' => Some(ORANGE),
        '+' => Some(PAPER),
        '-' => Some(ORANGE.mix(INK, 0.25)),
        '#' => Some(INK),
        '_' => Some(PAPER.with_alpha(0.15)),
        '.' => Some(TRANSPARENT),
        _ => None,
    };
    let pixels = ROWS.concat().chars().filter_map(pixel).flat_map(Color::to_rgba8).collect();
    let atlas = Image::new(60, 12, pixels)?;
    Ok(Sprite::grid(atlas, 12, 12, FrameRate::new(10.0)?)?.filter(Filter::Nearest))
}

/// One strip of triangles, with its vertices at six moments of a wave.
fn flag() -> kinora::Result<MeshFrames> {
    const COLUMNS: u32 = 24;
    let edge = |frame: u32, column: u32| {
        let along = column as f32 / COLUMNS as f32;
        let wave = along * (TAU * (1.2 * along - frame as f32 / 6.0)).sin();
        [-0.9, 0.9].map(|y| vec3(2.6 * along - 1.3, y - 0.15 * wave + 0.4, 0.45 * wave))
    };
    let positions = (0..6).flat_map(|frame| (0..=COLUMNS).flat_map(move |at| edge(frame, at)));
    let indices = (0..COLUMNS).flat_map(|column| [0, 2, 1, 1, 2, 3].map(|at| 2 * column + at));
    let data = MeshData::new(positions, Vec::from_iter(indices));
    Ok(MeshFrames::from_vertex_runs(data, 6)?.material(two_sided(MINT)))
}

/// A spiral stair's vertices, of which each frame uses one more step.
fn stairs() -> kinora::Result<MeshFrames> {
    const STEPS: u32 = 16;
    let step = |step: u32| {
        let y = step as f32 * 0.15 - 1.2;
        let rim = |along: u32, y| {
            (Quat::from_rotation_y(along as f32 * 0.5) * Vec3::NEG_X * 1.25).with_y(y)
        };
        [Vec3::Y * y, rim(step, y), rim(step + 1, y), rim(step, y - 0.15), rim(step + 1, y - 0.15)]
    };
    let faces = |step: u32| [0, 1, 2, 1, 3, 2, 2, 3, 4].map(|at| 5 * step + at);
    let indices = (1..=STEPS).flat_map(|steps| (0..steps).flat_map(faces));
    let data = MeshData::new((0..STEPS).flat_map(step), Vec::from_iter(indices));
    let lengths = (1..=STEPS as usize).map(|steps| 9 * steps);
    Ok(MeshFrames::from_index_runs(data, lengths)?.material(two_sided(GOLD)))
}

/// Gems of three to ten sides, which share neither vertices nor indices.
fn gems() -> kinora::Result<MeshFrames> {
    let gem = |sides: u32| {
        let rim =
            (0..sides).map(|at| Quat::from_rotation_y(TAU * at as f32 / sides as f32) * Vec3::Z);
        let faces = (0..sides)
            .flat_map(|at| [at, (at + 1) % sides, sides, (at + 1) % sides, at, sides + 1]);
        MeshData::new(rim.chain([Vec3::Y * 1.2, Vec3::Y * -1.5]), Vec::from_iter(faces))
    };
    Ok(MeshFrames::from_meshes((3..=10).map(gem))?.material(LILAC))
}

fn two_sided(color: Color) -> Material {
    let mut material = Material::new(color);
    material.double_sided = true;
    material
}
