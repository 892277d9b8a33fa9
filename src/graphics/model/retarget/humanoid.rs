//! Finding the joints of a humanoid by their names.
//!
//! A name is cut into words. One gives the side, some only mark a convention, and the rest say
//! what the joint is. Where names do not tell the joints of a limb apart, their order does.

use std::collections::BTreeMap;

use super::skeleton::joints;
use crate::graphics::Model;
use crate::math::IndirectSort;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Side {
    Left,
    Right,
}

/// What a joint is. Each comes after all that it hangs from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Hips,
    Spine,
    MidSpine,
    Chest,
    Neck,
    Head,
    Clavicle(Side),
    UpperArm(Side),
    Forearm(Side),
    Hand(Side),
    /// Which finger, from the thumb, and which of its three joints.
    Finger(Side, u8, u8),
    Thigh(Side),
    Shin(Side),
    Foot(Side),
    Toes(Side),
}

use Role::*;

impl Role {
    /// What it hangs from in a body that has every joint.
    pub fn parent(self) -> Option<Self> {
        Some(match self {
            Hips => return None,
            Spine | Thigh(_) => Hips,
            MidSpine => Spine,
            Chest => MidSpine,
            Neck | Clavicle(_) => Chest,
            Head => Neck,
            UpperArm(side) => Clavicle(side),
            Forearm(side) => UpperArm(side),
            Hand(side) => Forearm(side),
            Finger(side, _, 0) => Hand(side),
            Finger(side, finger, joint) => Finger(side, finger, joint - 1),
            Shin(side) => Thigh(side),
            Foot(side) => Shin(side),
            Toes(side) => Foot(side),
        })
    }

    /// The joint at its far end, if it is a bone whose direction is a matter of pose. That of a
    /// spine, a clavicle or a foot is a matter of build.
    pub fn tip(self) -> Option<Self> {
        match self {
            UpperArm(side) => Some(Forearm(side)),
            Forearm(side) => Some(Hand(side)),
            Finger(side, finger, joint @ 0..2) => Some(Finger(side, finger, joint + 1)),
            Thigh(side) => Some(Shin(side)),
            Shin(side) => Some(Foot(side)),
            _ => None,
        }
    }
}

/// Words that mark a convention, and say nothing of the joint.
const PREFIXES: [&str; 10] =
    ["mixamorig", "def", "j", "bip", "b", "c", "cc", "skeleton", "joint", "f"];
/// Words that mark a control, a corrective or an end, none of which is the joint itself.
const HELPERS: [&str; 19] = [
    "ik",
    "fk",
    "pole",
    "target",
    "twist",
    "roll",
    "end",
    "nub",
    "top",
    "mch",
    "org",
    "tweak",
    "control",
    "ctrl",
    "socket",
    "sec",
    "adj",
    "share",
    "corrective",
];
const FINGERS: [&[&str]; 5] =
    [&["thumb"], &["index"], &["middle"], &["ring"], &["pinky", "little"]];

/// A joint's name, understood.
struct Named {
    node: usize,
    side: Option<Side>,
    /// The words that are left, run together: "upperarm".
    word: String,
}

impl Named {
    fn new(node: usize, name: &str) -> Option<Self> {
        let (mut side, mut word) = (None, String::new());
        for part in words(name.rsplit([':', '|']).next()?) {
            match part.as_str() {
                "l" | "left" => side = Some(Side::Left),
                "r" | "right" => side = Some(Side::Right),
                part if HELPERS.contains(&part) => return None,
                "base" => {}
                part if PREFIXES.contains(&part) => {}
                part => word += part,
            }
        }
        Some(Self { node, side, word })
    }
}

/// The runs of letters in a name, in lower case. A capital starts a run, as in "LeftUpLeg" and
/// "LThigh".
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (index, &letter) in letters.iter().enumerate() {
        let beside = |at: usize| letters.get(at).is_some_and(|other| other.is_lowercase());
        let starts = letter.is_uppercase() && (beside(index.wrapping_sub(1)) || beside(index + 1));
        if starts || !letter.is_alphabetic() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphabetic()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The joints of a model that have been recognised.
#[derive(Debug, Default)]
pub(super) struct Humanoid(BTreeMap<Role, usize>);

impl Humanoid {
    pub fn of(model: &Model) -> Self {
        // Where a control rig comes along, the joints that deform are marked.
        let name = |node: usize| model.nodes()[node].name().unwrap_or_default();
        let deforms = |&node: &usize| name(node).starts_with("DEF");
        let is_marked = joints(model).any(|node| deforms(&node));
        let own = joints(model).filter(|node| deforms(node) || !is_marked);
        let mut names: Vec<_> = own.filter_map(|node| Named::new(node, name(node))).collect();
        names.indirect_sort_by_key(|name| model.nodes()[name.node].slot);
        let mut body = Self::default();
        for side in [Side::Left, Side::Right] {
            body.find_limbs(&names, side);
        }
        body.find_trunk(&names, model);
        body
    }

    pub fn is_plausible(&self) -> bool {
        self.joint(Hips).is_some() && self.0.keys().any(|role| role.tip().is_some())
    }

    pub fn joint(&self, role: Role) -> Option<usize> {
        self.0.get(&role).copied()
    }

    pub fn role(&self, node: usize) -> Option<Role> {
        self.joints().find(|&(_, own)| own == node).map(|(role, _)| role)
    }

    pub fn joints(&self) -> impl Iterator<Item = (Role, usize)> {
        self.0.iter().map(|(&role, &node)| (role, node))
    }

    /// Gives those of `roles` that are vacant to `nodes`, in order.
    fn fill(&mut self, roles: &[Role], nodes: impl IntoIterator<Item = usize>) {
        let vacant: Vec<_> = roles.iter().filter(|role| !self.0.contains_key(role)).collect();
        self.0.extend(vacant.into_iter().copied().zip(nodes));
    }

    fn find_limbs(&mut self, names: &[Named], side: Side) {
        let on_side = || names.iter().filter(|name| name.side == Some(side));
        let called = |words: &'static [&str]| {
            on_side().filter(|name| words.contains(&name.word.as_str())).map(|name| name.node)
        };
        self.fill(&[Clavicle(side)], called(&["clavicle", "collar", "collarbone"]));
        self.fill(&[UpperArm(side)], called(&["upperarm", "uparm", "armupper"]));
        self.fill(&[Forearm(side)], called(&["forearm", "lowerarm", "armlower", "elbow"]));
        self.fill(&[Hand(side)], called(&["hand", "wrist"]));
        self.fill(&[UpperArm(side), Forearm(side), Hand(side)], called(&["arm"]));
        let shoulder = if self.joint(UpperArm(side)).is_some() { Clavicle } else { UpperArm };
        self.fill(&[shoulder(side)], called(&["shoulder"]));

        self.fill(&[Thigh(side)], called(&["thigh", "upperleg", "upleg", "legupper"]));
        self.fill(&[Thigh(side)], called(&["hip"]));
        self.fill(&[Shin(side)], called(&["shin", "calf", "lowerleg", "leglower", "knee"]));
        self.fill(&[Foot(side)], called(&["foot", "ankle"]));
        self.fill(&[Toes(side)], called(&["toe", "toes", "ball"]));
        self.fill(&[Thigh(side), Shin(side), Foot(side), Toes(side)], called(&["leg"]));

        for (finger, words) in (0..).zip(FINGERS) {
            // Only the thumb moves at its metacarpal.
            let is_own = |name: &&Named| {
                let word = name.word.trim_start_matches("hand");
                words.iter().any(|own| word.starts_with(own))
                    && (finger == 0 || !word.contains("metacarpal"))
            };
            let roles = [0, 1, 2].map(|joint| Finger(side, finger, joint));
            self.fill(&roles, on_side().filter(is_own).map(|name| name.node));
        }
    }

    fn find_trunk(&mut self, names: &[Named], model: &Model) {
        let called = |words: &[&str]| -> Vec<usize> {
            let central = names.iter().filter(|name| name.side.is_none());
            central
                .filter(|name| words.contains(&name.word.as_str()))
                .map(|name| name.node)
                .collect()
        };
        let mut spine = called(&[
            "hips",
            "hip",
            "pelvis",
            "waist",
            "spine",
            "abdomen",
            "torso",
            "chest",
            "upperchest",
            "bodylow",
            "bodyup",
        ]);
        let (mut neck, mut head) = (called(&["neck"]), called(&["head"]).first().copied());

        // The hips are the joint that carries the legs, unless a control rig carries them.
        let thigh = self.joint(Thigh(Side::Left)).or(self.joint(Thigh(Side::Right)));
        let carriers = [&spine[..], &called(&["body", "root"])].concat();
        let mut above = thigh.into_iter().flat_map(|thigh| model.ancestors(thigh));
        let Some(hips) = above.find(|node| carriers.contains(node)).or(spine.first().copied())
        else {
            return;
        };
        self.fill(&[Hips], [hips]);
        spine.retain(|&node| node != hips && !model.descends(hips, node));

        // Rigify calls the two joints of the neck, and the head, spines too.
        if head.is_none() && neck.is_empty() && spine.len() >= 6 {
            neck = spine.split_off(spine.len() - 3);
        }
        if head.is_none() && neck.len() > 1 {
            head = neck.pop();
        }
        self.fill(&[Neck], neck);
        self.fill(&[Head], head);
        self.fill(&[Chest], spine.pop());
        self.fill(&[MidSpine], spine.get((spine.len() / 2).max(1)).copied());
        self.fill(&[Spine], spine);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graphics::ModelBuilder;
    use crate::math::Transform;

    /// Which names of a trunk, a left arm and a left leg are recognised, in order of their roles.
    fn recognised(trunk: &str, arm: &str, leg: &str) -> String {
        let mut builder = ModelBuilder::new();
        for (chain, parent) in [(trunk, None), (arm, Some(2)), (leg, Some(0))] {
            chain
                .split(' ')
                .fold(parent, |up, name| Some(builder.node(name, up, Transform::IDENTITY)));
        }
        let model = builder.build().unwrap();
        let body = Humanoid::of(&model);
        let entry = |(role, node): (Role, usize)| {
            format!("{role:?}={}", model.nodes()[node].name().unwrap()).replace("(Left)", "")
        };
        body.joints().map(entry).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn mixamo() {
        let prefixed = |names: &str| format!("mixamorig:{}", names.replace(' ', " mixamorig:"));
        let found = recognised(
            &prefixed("Hips Spine Spine1 Spine2 Neck Head HeadTop_End"),
            &prefixed("LeftShoulder LeftArm LeftForeArm LeftHand LeftHandIndex1"),
            &prefixed("LeftUpLeg LeftLeg LeftFoot LeftToeBase LeftToe_End"),
        );
        assert_eq!(
            found.replace("mixamorig:", ""),
            "Hips=Hips Spine=Spine MidSpine=Spine1 Chest=Spine2 Neck=Neck Head=Head \
             Clavicle=LeftShoulder UpperArm=LeftArm Forearm=LeftForeArm Hand=LeftHand \
             Finger(Left, 1, 0)=LeftHandIndex1 Thigh=LeftUpLeg Shin=LeftLeg Foot=LeftFoot \
             Toes=LeftToeBase"
        );
    }

    #[test]
    fn rigify() {
        let prefixed = |names: &str| format!("DEF-{}", names.replace(' ', " DEF-"));
        let found = recognised(
            &prefixed("spine spine.001 spine.002 spine.003 spine.004 spine.005 spine.006"),
            &prefixed("shoulder.L upper_arm.L upper_arm.L.001 forearm.L hand.L f_ring.01.L"),
            &prefixed("thigh.L thigh.L.001 shin.L shin.L.001 foot.L toe.L"),
        );
        assert_eq!(
            found.replace("DEF-", ""),
            "Hips=spine Spine=spine.001 MidSpine=spine.002 Chest=spine.003 Neck=spine.004 \
             Head=spine.006 Clavicle=shoulder.L UpperArm=upper_arm.L Forearm=forearm.L Hand=hand.L \
             Finger(Left, 3, 0)=f_ring.01.L Thigh=thigh.L Shin=shin.L Foot=foot.L Toes=toe.L"
        );
    }

    #[test]
    fn unreal() {
        let found = recognised(
            "pelvis spine_01 spine_02 spine_03 spine_04 spine_05 neck_01 neck_02 head",
            "clavicle_l upperarm_l lowerarm_l lowerarm_twist_01_l hand_l index_metacarpal_l index_01_l",
            "ik_foot_l thigh_l calf_l foot_l ball_l",
        );
        assert_eq!(
            found,
            "Hips=pelvis Spine=spine_01 MidSpine=spine_03 Chest=spine_05 Neck=neck_01 Head=head \
             Clavicle=clavicle_l UpperArm=upperarm_l Forearm=lowerarm_l Hand=hand_l \
             Finger(Left, 1, 0)=index_01_l Thigh=thigh_l Shin=calf_l Foot=foot_l Toes=ball_l"
        );
    }

    #[test]
    fn vrm() {
        let prefixed = |side, names: &str| {
            format!("J_Bip_{side}_{}", names.replace(' ', &format!(" J_Bip_{side}_")))
        };
        let found = recognised(
            &prefixed("C", "Hips Spine Chest UpperChest Neck Head"),
            "leftShoulder leftUpperArm leftLowerArm leftHand leftLittleProximal",
            &prefixed("L", "UpperLeg LowerLeg Foot ToeBase"),
        );
        assert_eq!(
            found.replace("J_Bip_", ""),
            "Hips=C_Hips Spine=C_Spine MidSpine=C_Chest Chest=C_UpperChest Neck=C_Neck Head=C_Head \
             Clavicle=leftShoulder UpperArm=leftUpperArm Forearm=leftLowerArm Hand=leftHand \
             Finger(Left, 4, 0)=leftLittleProximal Thigh=L_UpperLeg Shin=L_LowerLeg Foot=L_Foot \
             Toes=L_ToeBase"
        );
    }
}
