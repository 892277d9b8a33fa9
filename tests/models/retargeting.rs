//! Clips carried over to other skeletons.

use kinora::prelude::*;

use crate::{pip, support};

fn open(name: &str) -> Model {
    Model::open(support::corpus("gltf").join(name)).unwrap()
}

fn place(model: &Model, joint: &str) -> Vec3 {
    model.node_transform(joint).unwrap().translation.into()
}

/// Two models, with the names that each has for the same joints.
struct Pairing<'a> {
    /// A shoulder, an elbow and a wrist, or a hip, a knee and an ankle. `*` stands for a side.
    limbs: [[[&'a str; 3]; 2]; 2],
    /// The joints of a foot.
    feet: [&'a [&'a str]; 2],
    sides: [[&'a str; 2]; 2],
    /// From the source's coordinates to the target's.
    facing: Quat,
}

impl Pairing<'_> {
    /// Over all clips, at 75 times a second: the widest angle between a limb and its source, in
    /// degrees, and the furthest that a standing foot is from the ground, over the model's height.
    fn errors(&self, source: &Model, target: &Model) -> (f32, f32) {
        let (rest, mut posed) = ([source, target], [source.clone(), target.clone()]);
        let heights = rest.map(|model| model.posed_bounds().unwrap().size().y);
        let (mut angle, mut gap, mut stood) = ((0.0, String::new()), (0.0, String::new()), 0);
        for clip in source.clips() {
            for time in (0..)
                .map(|step| step as f32 / 75.0)
                .take_while(|&t| t <= clip.duration().as_seconds())
            {
                posed
                    .iter_mut()
                    .for_each(|model| model.set_clip(clip.name().unwrap(), time).unwrap());
                let note = |worst: &mut (f32, String), found: f32| {
                    if found > worst.0 {
                        *worst = (found, format!("{clip:?} at {time}"));
                    }
                };
                for side in 0..2 {
                    let at = |model: &Model, which: usize, name: &str| {
                        place(model, &name.replace('*', self.sides[which][side]))
                    };
                    for (limb, bone) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                        let [from, to] = [0, 1].map(|which| {
                            let joints =
                                self.limbs[which][limb].map(|name| at(&posed[which], which, name));
                            joints[bone + 1] - joints[bone]
                        });
                        note(&mut angle, (self.facing * from).angle_between(to).to_degrees());
                    }
                    let [given, made] = [0, 1].map(|which| {
                        let lifts = self.feet[which].iter().map(|name| {
                            at(&posed[which], which, name).y - at(rest[which], which, name).y
                        });
                        lifts.fold(f32::INFINITY, f32::min) / heights[which]
                    });
                    if given.abs() < 0.005 {
                        stood += 1;
                        note(&mut gap, made.abs());
                    }
                }
            }
        }
        println!("{stood} standing feet; worst angle {angle:?}; worst gap {gap:?}");
        assert!(stood > 100);
        (angle.0, gap.0)
    }
}

/// A tall figure in a T-pose that faces −Z, in centimetres, with bone axes at random and a twist
/// bone in each limb. Its joints have Mixamo's names.
fn lanky() -> Model {
    let (mut builder, mut random) = (ModelBuilder::new(), Random::new(5));
    let top = Transform { scale: Vec3::splat(0.01), ..Transform::IDENTITY };
    let mut worlds = vec![top.to_affine()];
    builder.node("Armature", None, top);
    let mut joint = |name: String, parent: usize, place: Vec3| {
        let rotation =
            Quat::from_scaled_axis(Vec3::from([(); 3].map(|()| random.between(-2.0..2.0))));
        let position = worlds[parent].inverse().transform_point3(place);
        let rest = Transform { position, rotation, scale: Vec3::ONE };
        worlds.push(worlds[parent] * rest.to_affine());
        builder.node(&name, Some(parent), rest)
    };
    let hips = joint("Hips".into(), 0, vec3(0.0, 1.1, 0.0));
    let trunk = [("Spine", 1.25), ("Spine1", 1.5)];
    let chest = trunk.into_iter().fold(hips, |up, (name, y)| joint(name.into(), up, Vec3::Y * y));
    joint("Head".into(), chest, Vec3::Y * 1.8);
    for (side, out) in [("Left", -1.0), ("Right", 1.0)] {
        let arm =
            [("Arm", 0.2, 1.6), ("ArmTwist", 0.3, 1.6), ("ForeArm", 0.55, 1.6), ("Hand", 0.8, 1.6)];
        let leg = [
            ("UpLeg", 0.1, 1.05),
            ("LegTwist", 0.12, 0.8),
            ("Leg", 0.14, 0.55),
            ("Foot", 0.18, 0.08),
        ];
        for (limb, top) in [(arm, chest), (leg, hips)] {
            limb.into_iter().fold(top, |up, (name, x, y)| {
                joint(format!("{side}{name}"), up, vec3(x * out, y, 0.0))
            });
        }
    }
    let outline = MeshData::new([Vec3::ZERO, Vec3::X, Vec3::Y * 200.0], [0, 1, 2]);
    builder.mesh(0, Mesh::new(outline).unwrap(), WHITE);
    builder.build().unwrap()
}

#[test]
fn clips_survive_other_rest_poses_axes_units_proportions_and_headings() {
    let pip = pip::travelling().unwrap();
    let map = JointMap::humanoid(&pip, &lanky()).unwrap();
    let [unused, undriven] = map.left_out(&pip, &lanky()).unwrap();
    assert_eq!(unused, ["antenna", "eyes"]);
    assert!(undriven.contains(&"Spine".into()) && !undriven.contains(&"Spine1".into()));
    let mut lanky = lanky().with_retargeted_clips(&pip, &map).unwrap();
    assert!(lanky.warnings()[0].to_string().ends_with("left out: antenna, eyes"));
    let pairing = Pairing {
        limbs: [
            [["shoulder.*", "elbow.*", "hand.*"], ["thigh.*", "knee.*", "foot.*"]],
            [["*Arm", "*ForeArm", "*Hand"], ["*UpLeg", "*Leg", "*Foot"]],
        ],
        feet: [&["foot.*"], &["*Foot"]],
        sides: [["L", "R"], ["Left", "Right"]],
        facing: Quat::from_rotation_y(std::f32::consts::PI),
    };
    let (angle, gap) = pairing.errors(&pip, &lanky);
    assert!(angle < 5.0 && gap < 0.02);

    // A pass of Pip's walk covers 0.64, on legs that start 0.54 up where these start at 1.05.
    let [start, end] = [0.0, 0.8].map(|time| {
        lanky.set_clip("walk", time).unwrap();
        place(&lanky, "Hips").z
    });
    assert!((start - end - 0.64 * 1.05 / 0.54).abs() < 0.01, "{start} to {end}");
    assert_eq!(lanky.clips()[lanky.find_clip("walk").unwrap()].markers().len(), 2);
}

#[test]
fn a_map_by_hand_needs_no_known_names_and_its_mistakes_are_errors() {
    let tail = |names: [&str; 3], along: Vec3, clip: Option<Clip>| {
        let mut builder = ModelBuilder::new();
        let rest = Transform { position: along, ..Transform::IDENTITY };
        names.into_iter().fold(None, |up, name| Some(builder.node(name, up, rest)));
        clip.into_iter().for_each(|clip| builder.clip(clip));
        builder.build().unwrap()
    };
    let wag = Channel::linear([(0.0, Quat::IDENTITY), (1.0, Quat::from_rotation_z(-1.0))]);
    let source = tail(["a", "b", "c"], Vec3::Y, Some(Clip::new("wag").rotation(1, wag)));
    let target = || tail(["x", "y", "z"], vec3(0.0, 1.6, 1.2), None);
    let map = JointMap::new([("a", "x"), ("b", "y"), ("c", "z")]);
    let mut wagging = target().with_retargeted_clips(&source, &map).unwrap();
    wagging.set_clip("wag", 1.0).unwrap();
    let bone = place(&wagging, "z") - place(&wagging, "y");
    assert!(bone.abs_diff_eq(vec3(1f32.sin(), 1f32.cos(), 0.0) * 2.0, 1e-4), "{bone}");

    let message = |map| target().with_retargeted_clips(&source, &map).unwrap_err().to_string();
    assert!(message(map.with("a", "w")).ends_with("choose from x, y, z"));
    assert!(message(JointMap::default()).contains("is empty"));
    assert!(JointMap::humanoid(&source, &target()).unwrap_err().to_string().contains("no hips"));
}

#[test]
#[ignore = "needs the corpus"]
fn the_knights_clips_on_mannequiny_keep_its_limbs_and_its_footing() {
    let (knight, mannequin) = (open("KayKitKnight.glb"), open("Mannequiny.glb"));
    let map = JointMap::humanoid(&knight, &mannequin).unwrap();
    let mannequin = mannequin.with_retargeted_clips(&knight, &map).unwrap();
    assert_eq!((knight.clips().len(), mannequin.clips().len()), (76, 86));
    let pairing = Pairing {
        limbs: [
            [["upperarm.*", "lowerarm.*", "wrist.*"], ["upperleg.*", "lowerleg.*", "foot.*"]],
            [["upperarm.*", "lowerarm.*", "hand.*"], ["thigh.*", "calf.*", "foot.*"]],
        ],
        feet: [&["foot.*", "toes.*"], &["foot.*", "ball.*"]],
        sides: [["l", "r"]; 2],
        facing: Quat::IDENTITY,
    };
    let (angle, gap) = pairing.errors(&knight, &mannequin);
    assert!(angle < 5.0 && gap < 0.02);
}

#[test]
#[ignore = "needs the corpus"]
fn the_humanoids_of_the_corpus_are_recognised() {
    let mannequin = open("Mannequiny.glb");
    // What drives the pelvis, the left upper arm, the left calf and the head.
    for (file, expected) in [
        ("KayKitKnight.glb", "hips upperarm.l lowerleg.l head"),
        ("RobotExpressive.glb", "Body UpperArmL LowerLegL Head"),
        ("Lumberjack.glb", "DEF-spine_02 DEF-upper_arm.L_045 DEF-shin.L_025 DEF-head_051"),
        (
            "CesiumMan.glb",
            "Skeleton_torso_joint_1 Skeleton_arm_joint_L__4_ leg_joint_L_2 Skeleton_neck_joint_2",
        ),
        ("Greenman.glb", "root - leg_L -"),
        ("KenneySoldier/KenneySoldier.glb", "root arm-left - head"),
    ] {
        let library = open(file);
        let map = JointMap::humanoid(&library, &mannequin).unwrap();
        let driver = |joint: &str| {
            let pair = map.pairs().find(|(_, target)| target.to_string() == joint);
            pair.map_or("-", |(source, _)| {
                library.nodes()[library.find_node(source.clone()).unwrap()].name().unwrap()
            })
        };
        assert_eq!(["pelvis", "upperarm.l", "calf.l", "head"].map(driver).join(" "), expected);
    }
    assert!(JointMap::humanoid(&open("BoxAnimated.glb"), &mannequin).is_err());
}
