//! What the names in a function's body mean.

use rustc_hash::FxHashMap;

use super::{Argument, Error, Type};
use crate::ir::Register;

/// A `.param` of a function or of a call. It is kept in registers of up to 8 bytes.
#[derive(Clone, Debug)]
pub(super) struct Passed {
    pub name: String,
    pub size: u32,
    pub align: u32,
    pub registers: Vec<Register>,
    /// If its address is taken, it is in local memory instead, at the address in this register.
    pub address: Option<Register>,
}

/// What a label stands before.
#[derive(Clone, Debug, Default)]
pub(super) enum Label {
    /// The statement with this index.
    Statement(u32),
    /// A list of labels, as the numbers of references to them.
    Table(std::rc::Rc<[u32]>),
    /// What a call through a pointer says of its callee.
    #[default]
    Prototype,
}

#[derive(Clone, Debug)]
pub(super) enum Binding {
    /// Registers get their numbers when they are first used, since compilers declare many that are not.
    Registers {
        id: u32,
        ty: Type,
        vector: u32,
        range: Option<u32>,
    },
    Other(Argument),
}

#[derive(Default)]
struct Scope<'a> {
    /// By name, and by whether a number follows the name.
    names: FxHashMap<(String, bool), Binding>,
    labels: FxHashMap<&'a str, Label>,
    /// The name, number and line of each reference to what can only be a label. It may be defined further on.
    references: Vec<(&'a str, u32, u32)>,
}

#[derive(Default)]
pub(super) struct Scopes<'a> {
    open: Vec<Scope<'a>>,
    /// What each reference to a label means, once its scope has been closed.
    pub labels: Vec<Label>,
    key: (String, bool),
}

impl<'a> Scopes<'a> {
    pub(super) fn open(&mut self) {
        self.open.push(Scope::default());
    }

    /// Says whether that was the outermost.
    pub(super) fn close(&mut self) -> Result<bool, Error> {
        let Scope { labels, references, .. } = self.open.pop().unwrap_or_default();
        for reference @ (name, number, line) in references {
            match (labels.get(name), self.open.last_mut()) {
                (Some(label), _) => self.labels[number as usize] = label.clone(),
                (None, Some(outer)) => outer.references.push(reference),
                (None, None) => return Err(Error::undeclared(name, line)),
            }
        }
        Ok(self.open.is_empty())
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        self.open.last_mut().expect("a body is read inside its scope")
    }

    /// Says whether the name was free.
    pub(super) fn bind(&mut self, name: &str, binding: Binding) -> bool {
        let is_range = matches!(binding, Binding::Registers { range: Some(_), .. });
        self.innermost().names.insert((name.to_owned(), is_range), binding).is_none()
    }

    /// Says whether the name was free.
    pub(super) fn define(&mut self, name: &'a str, label: Label) -> bool {
        self.innermost().labels.insert(name, label).is_none()
    }

    /// The number of a new reference to a label.
    pub(super) fn refer(&mut self, name: &'a str, line: u32) -> u32 {
        let number = self.labels.len() as u32;
        self.labels.push(Label::default());
        self.innermost().references.push((name, number, line));
        number
    }

    /// What a name is bound to, and its number if that is a range of registers.
    pub(super) fn find(&mut self, name: &str) -> Option<(Binding, u32)> {
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit()).len().max(name.len().saturating_sub(10));
        for scope in self.open.iter().rev() {
            for split in stem..=name.len() {
                self.key.0.clear();
                self.key.0.push_str(&name[..split]);
                self.key.1 = split < name.len();
                match (scope.names.get(&self.key), name[split..].parse()) {
                    (Some(it @ &Binding::Registers { range: Some(count), .. }), Ok(number)) if number < count => {
                        return Some((it.clone(), number));
                    }
                    (Some(it), _) if !self.key.1 => return Some((it.clone(), 0)),
                    _ => {}
                }
            }
        }
        None
    }
}
