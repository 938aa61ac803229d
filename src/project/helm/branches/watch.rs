//! Notes the arms of conditions that a render takes, and how the others could be reached.

use rustc_hash::FxHashSet;

use super::{
    solve::Solver,
    stand_in::{Setting, Shape},
};
use crate::template::{Action, Branch, Keyword, Machine, Node, Observer, Scope};

/// A condition by its address, and one of its two arms.
pub type Arm = (usize, usize);

pub struct Switch {
    pub arm: Arm,
    pub settings: Vec<Setting>,
}

#[derive(Default)]
pub struct Watch {
    pub taken: FxHashSet<Arm>,
    pub switches: Vec<Switch>,
    /// Each arm that a switch was found for, with the arm whose own condition was solved for that.
    solved: FxHashSet<(Arm, Arm)>,
    /// The conditions that are being evaluated. One may call a helper, whose own conditions then decide it.
    pub open: Vec<usize>,
}

fn address<T>(node: &T) -> usize {
    std::ptr::from_ref(node) as usize
}

impl Watch {
    /// The first arm of the condition that has called the running helper, unless it was taken.
    fn outer_goal(&self) -> Option<Arm> {
        self.open.last().map(|outer| (*outer, 0)).filter(|outer| !self.taken.contains(outer))
    }

    /// `solve` gives the settings that turn `part`, which may lead to the goals.
    fn aim_at(&mut self, goals: [Option<Arm>; 2], part: Arm, solve: impl FnOnce() -> Option<Vec<Setting>>) {
        let goals = goals.map(|goal| goal.filter(|goal| !self.solved.contains(&(*goal, part))));
        let Some(settings) = (goals != [None, None]).then(solve).flatten().filter(|all| !all.is_empty()) else {
            return;
        };
        for goal in goals.into_iter().flatten() {
            self.solved.insert((goal, part));
            self.switches.push(Switch { arm: goal, settings: settings.clone() });
        }
    }
}

impl Observer for Watch {
    fn before(&mut self, branch: &Branch) {
        self.open.push(address(branch));
    }

    fn decided(&mut self, branch: &Branch, arm: usize, scope: &Scope<'_>, machine: &mut Machine) {
        let (own, other) = (address(branch), (address(branch), 1 - arm));
        while self.open.pop().is_some_and(|open| open != own) {}
        self.taken.insert((own, arm));
        // Leaving out a part can break what follows it, so an `if` with no `else` is tried too.
        let is_worth_it = branch.keyword != Keyword::Range || !branch.arms[1 - arm].is_empty();
        let own_goal = Some(other).filter(|it| is_worth_it && !self.taken.contains(it));
        self.aim_at([self.outer_goal(), own_goal], other, || {
            let shape = match branch.keyword {
                Keyword::Range => Shape::ListOfMaps,
                _ => likely_shape(&branch.arms[0]).unwrap_or(Shape::Word),
            };
            Solver { machine, scope, shape }.pipeline(&branch.condition, arm == 1)
        });
    }

    fn printed_nothing(&mut self, action: &Action, scope: &Scope<'_>, machine: &mut Machine) {
        self.aim_at([self.outer_goal(), None], (address(action), 0), || {
            Solver { machine, scope, shape: Shape::Word }.pipeline(&action.pipeline, true)
        });
    }
}

fn likely_shape(arm: &[Node]) -> Option<Shape> {
    arm.iter().find_map(|node| match node {
        Node::Action(action) => {
            action.pipeline.commands.iter().any(|it| it.function() == Some("toYaml")).then_some(Shape::Map)
        }
        Node::Branch(branch) => (branch.keyword == Keyword::Range).then_some(Shape::ListOfMaps),
        _ => None,
    })
}
