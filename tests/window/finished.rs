//! Small stages with shadows, environments, finishes, a lens and effects.

use kinora::draw::{AlphaMode, EnvironmentMap, Texture};
use kinora::prelude::*;

use crate::gallery::{Exhibit, Sketch, picture};

pub const EXHIBITS: &[Exhibit] = &[
    ("studio", studio),
    ("ground alone", ground_alone),
    ("sun and spot", sun_and_spot),
    ("environment", environment),
    ("finishes", finishes),
    ("every map at once", every_map_at_once),
    ("glass", glass),
    ("glass over nothing", glass_over_nothing),
    ("depth of field", depth_of_field),
    ("bloom", bloom),
    ("effects", effects),
    ("effects in depth", effects_in_depth),
    ("masks and blend modes", masks_and_blend_modes),
];

/// Looks down at the origin from a little above.
fn look_down(stage: &mut Stage) {
    let camera = stage.add(Camera::looking([0.0, 6.0, 13.0], [0.0, -5.0, -13.0], Vec3::Y));
    let frustum = stage.add_to(camera, Frustum::perspective(degrees(30.0), 0.5, 200.0));
    stage.set_camera(camera, frustum);
}

fn still_life(stage: &mut Stage) {
    look_down(stage);
    stage.add(Solid::sphere(1.2).material(Material::metal(GOLD, 0.2)).at(-3.6, 1.2, 0.0));
    stage.add(
        Solid::cuboid(1.4, 2.6, 1.4)
            .material(CORAL)
            .turned(Vec3::Y, degrees(30.0))
            .at(-0.6, 1.3, -0.5),
    );
    stage.add(
        Solid::torus(1.0, 0.3)
            .material(Material::metal(SILVER, 0.1))
            .turned(Vec3::X, degrees(90.0))
            .at(2.0, 1.3, 0.0),
    );
    stage.add(Solid::cone(0.6, 1.6).material(TEAL).at(4.4, 0.8, 1.0).faded(0.5));
    stage.add(Solid::cylinder(0.08, 2.0).material(WHITE).at(0.6, 1.0, 2.5));
}

fn studio(stage: &mut Stage) {
    stage.add(Background::new(Color::hex(0xdadee6)));
    stage.add(Studio::new());
    still_life(stage);
}

fn ground_alone(stage: &mut Stage) {
    stage.add(Ground::new().color(NAVY.with_alpha(0.6)));
    still_life(stage);
}

fn sun_and_spot(stage: &mut Stage) {
    stage.add(Light::ambient(WHITE, 0.12));
    stage.add(
        Light::directional(WHITE, 0.5).shadows(degrees(3.0)).facing([1.0, -1.0, 0.4], Vec3::Y),
    );
    let spot = Light::spot(GOLD, 50.0, degrees(22.0), degrees(30.0)).shadows(degrees(10.0));
    stage.add(spot.at(6.0, 7.0, 3.0).facing([-5.0, -7.0, -3.0], Vec3::Y));
    stage.add(Solid::plane(60.0, 60.0).material(SILVER));
    still_life(stage);
}

/// A blue sky with a bright window, over striped ground.
fn outdoors() -> EnvironmentMap {
    let light = |n: u32| match (n % 128, n / 128) {
        (80..100, 12..22) => Vec3::splat(12.0),
        (_, y @ ..32) => vec3(0.3, 0.5, 0.9) + y as f32 / 80.0,
        (x, _) => vec3(0.3, 0.22, 0.12) * (1.0 + (x / 8 % 2) as f32),
    };
    EnvironmentMap::new(128, 64, (0..128 * 64).map(light)).unwrap()
}

fn environment(stage: &mut Stage) {
    stage.add(Environment::new(outdoors()).background(0.1).turned(Vec3::Y, degrees(20.0)));
    stage.add(Exposure::new(1.2).tone_map(ToneMap::Neutral));
    stage.add(Ground::new());
    still_life(stage);
}

fn stripes() -> Option<Texture> {
    Some(picture(64, |u, v| [(u * 6.0).fract(), 0.4 + 0.6 * v, 1.0, 1.0 - v * 0.5]).into())
}

fn finishes(stage: &mut Stage) {
    stage.add(Background::new(Color::hex(0x283040)));
    stage.add(Environment::new(outdoors()).intensity(0.6));
    stage.add(Light::directional(WHITE, 0.5).facing([-1.0, -0.3, -0.4], Vec3::Y));
    stage.add(Light::ambient(WHITE, 0.1));
    let bumps =
        picture(64, |u, v| [0.5 + 0.2 * (u * 50.0).sin(), 0.5 + 0.2 * (v * 25.0).sin(), 0.95, 1.0]);
    let mut materials = [RED, NAVY, BLACK, TEAL, PURPLE, GRAY].map(Material::new);
    materials[0].finish_mut().clearcoat = 1.0;
    (materials[1].finish_mut().sheen, materials[1].finish_mut().sheen_roughness) = (CORAL, 0.5);
    (materials[2].finish_mut().ior, materials[2].finish_mut().specular_color) = (3.0, GOLD);
    let coat = materials[3].finish_mut();
    (coat.clearcoat, coat.clearcoat_roughness, coat.clearcoat_normal_map) =
        (1.0, 0.4, Some(bumps.into()));
    (coat.clearcoat_map, coat.clearcoat_roughness_map) = (stripes(), stripes());
    let cloth = materials[4].finish_mut();
    (cloth.sheen, cloth.sheen_roughness, cloth.sheen_map, cloth.sheen_roughness_map) =
        (WHITE, 0.8, stripes(), stripes());
    let glossy = materials[5].finish_mut();
    (glossy.ior, glossy.specular_map, glossy.specular_color_map) = (0.0, stripes(), stripes());
    for (index, material) in materials.into_iter().enumerate() {
        stage.add(Solid::sphere(1.9).material(material).at(
            (index % 3) as f32 * 4.6 - 4.6,
            2.1 - (index / 3) as f32 * 4.2,
            0.0,
        ));
    }
}

/// It needs more textures than a driver must have samplers.
fn every_map_at_once(stage: &mut Stage) {
    stage.add(Environment::new(outdoors()).background(0.3));
    stage.add(Light::directional(WHITE, 0.5).shadows(degrees(5.0)));
    let bumps = || Some(picture(16, |u, _| [0.3 + 0.4 * u, 0.5, 1.0, 1.0]).into());
    let mut material = Material::glass(WHITE, 0.4, 1.0);
    (material.metallic, material.emissive, material.normal_map) = (0.5, NAVY, bumps());
    (material.color_map, material.metallic_roughness_map) = (stripes(), stripes());
    (material.occlusion_map, material.emissive_map) = (stripes(), stripes());
    let finish = material.finish_mut();
    (finish.clearcoat, finish.clearcoat_roughness, finish.clearcoat_normal_map) =
        (1.0, 0.4, bumps());
    (finish.sheen, finish.sheen_roughness) = (CORAL, 0.8);
    (finish.specular_map, finish.specular_color_map) = (stripes(), stripes());
    (finish.clearcoat_map, finish.clearcoat_roughness_map) = (stripes(), stripes());
    (finish.sheen_map, finish.sheen_roughness_map) = (stripes(), stripes());
    (finish.transmission_map, finish.thickness_map) = (stripes(), stripes());
    stage.add(Solid::sphere(3.0).material(material));
}

fn glassware(stage: &mut Stage) {
    let mut tinted = Material::glass(WHITE, 0.0, 2.0);
    (tinted.finish_mut().attenuation_color, tinted.finish_mut().attenuation_distance) = (TEAL, 3.0);
    let mut etched = Material::glass(WHITE, 0.1, 0.5);
    (etched.finish_mut().transmission_map, etched.finish_mut().thickness_map) =
        (stripes(), stripes());
    stage.add(Solid::sphere(2.0).material(tinted).at(-4.5, 0.0, 2.0));
    stage.add(
        Solid::cuboid(3.0, 5.0, 0.3).material(Material::glass(WHITE, 0.5, 0.3)).at(-0.5, 0.0, 2.0),
    );
    stage.add(
        Solid::torus(1.6, 0.6).material(etched).turned(Vec3::X, degrees(65.0)).at(4.0, 0.0, 2.0),
    );
    stage.add(Text::new("Through glass").size(2.0).fill(GOLD).at(0.0, 0.0, -2.0));
}

fn glass(stage: &mut Stage) {
    stage.add(Background::new(Gradient::linear(
        [0.0, -1.0],
        [0.0, 1.0],
        [(0.0, NAVY), (1.0, SILVER)],
    )));
    glassware(stage);
}

fn glass_over_nothing(stage: &mut Stage) {
    glassware(stage);
    let mut veil = Material::new(CORAL.with_alpha(0.6));
    (veil.double_sided, veil.alpha_mode) = (true, AlphaMode::Blend);
    stage.add(
        Solid::torus(1.0, 0.4).material(veil).turned(Vec3::X, degrees(20.0)).at(4.0, 3.0, 0.0),
    );
}

fn depth_of_field(stage: &mut Stage) {
    studio(stage);
    stage.add(Solid::sphere(0.5).material(PURPLE).at(-1.5, 2.5, 6.0));
    stage.add(Text::new("Far away").size(2.0).fill(NAVY).at(0.0, 0.8, -9.0));
    stage.add(DepthOfField::on_node(0.5).at(-0.6, 1.3, 0.0));
}

fn bloom(stage: &mut Stage) {
    stage.add(Background::new(Color::hex(0x10121c)));
    let mut neon = Material::new(BLACK);
    (neon.emissive, neon.emissive_strength) = (CORAL, 8.0);
    stage.add(Solid::torus(2.5, 0.12).material(neon).turned(Vec3::X, degrees(70.0)));
    stage.add(Rectangle::new(2.0, 3.0).fill(WHITE).at(2.5, 0.0, 3.0));
    stage.add(Solid::sphere(1.2).material(Material::metal(SILVER, 0.15)).at(-5.0, 0.0, 0.0));
    stage.add(Bloom::new(0.4));
}

fn treated(effects: Effects, object: impl GraphicObject) -> impl Spawn {
    Sketch(move |canvas: &mut Canvas| canvas.with_effects(&effects, |canvas| object.draw(canvas)))
}

fn effects(stage: &mut Stage) {
    stage.add(Background::new(Color::hex(0x8890a8)));
    let all = [
        Effects::new().blur(0.06),
        Effects::new().blur(0.5),
        Effects::new().drop_shadow([0.2, -0.3], 0.2, BLACK.with_alpha(0.6)),
        Effects::new().glow(0.25, GOLD),
        Effects::new().saturation(0.2).tint(BLUE.with_alpha(0.3)),
        Effects::new().blur(0.1).glow(0.4, WHITE).drop_shadow([-0.3, -0.3], 0.0, NAVY),
    ];
    for (index, effects) in all.into_iter().enumerate() {
        let place = vec3((index % 3) as f32 * 6.4 - 6.4, 2.3 - (index / 3) as f32 * 4.6, 0.0);
        let word = Text::new("Fx").size(3.0).fill(CORAL);
        stage.add(
            treated(effects, word)
                .turned(Vec3::Z, degrees(10.0))
                .at_point(place)
                .faded(1.0 - 0.05 * index as f32),
        );
    }
}

fn effects_in_depth(stage: &mut Stage) {
    stage.add(Background::new(Color::hex(0x283040)));
    stage.add(Solid::plane(12.0, 6.0).material(GRAY));
    still_life(stage);
    let glow = Effects::new().glow(0.2, TEAL);
    stage.add(treated(glow, Solid::sphere(1.0).material(WHITE)).at(0.6, 0.4, 0.8));
    stage.add(
        treated(glow, Rectangle::new(5.0, 0.8).fill(NAVY))
            .turned(Vec3::Y, degrees(-35.0))
            .at(-3.0, 1.2, 0.0),
    );
}

fn masks_and_blend_modes(stage: &mut Stage) {
    use BlendMode::*;
    let rainbow = |from: f32| {
        Gradient::linear([from, -1.0], [-from, 1.0], [(0.0, NAVY), (0.5, CORAL), (1.0, WHITE)])
    };
    stage.add(Rectangle::new(15.0, 4.6).fill(rainbow(-7.0)).at(0.0, 1.6, 0.0));
    let modes = [
        Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight,
        Difference, Exclusion, Hue, Saturation, Color, Luminosity, Add,
    ];
    for (index, mode) in modes.into_iter().enumerate() {
        let disc = Circle::new(1.1).fill(Gradient::linear(
            [-1.0, 0.0],
            [1.0, 0.0],
            [(0.0, TEAL), (1.0, GOLD)],
        ));
        stage.add(treated(Effects::new().blend_mode(mode), disc).at(
            (index % 8) as f32 * 1.9 - 6.65,
            3.0 - (index / 8) as f32 * 2.6,
            0.0,
        ));
    }
    let modes =
        [MaskMode::Alpha, MaskMode::InverseAlpha, MaskMode::Luminance, MaskMode::InverseLuminance];
    for (index, mode) in modes.into_iter().enumerate() {
        let (mask, card) =
            (Circle::new(1.0).fill(rainbow(-1.0)), Rectangle::new(3.0, 1.6).fill(PURPLE));
        let soft = Effects::new().blur(0.1);
        let masked = Sketch(move |canvas: &mut Canvas| {
            canvas.masked(mode, |c| c.with_effects(&soft, |c| mask.draw(c)), |c| card.draw(c));
        });
        stage.add(masked.at(index as f32 * 3.8 - 5.7, -3.0, 0.0));
    }
}
