//! Reads an instruction's operands.

use super::body::Reader;
use super::constant::Constant;
use super::declaration::Declaration;
use super::scopes::Binding;
use super::tokens::Token;
use super::unit::Meaning;
use super::{Argument, Error, StateSpace, Type, special};
use crate::ir::{Operand, Register, Space};

impl<'a> Reader<'a> {
    /// Operands with commas between them, up to and with `end`.
    pub(super) fn arguments(&mut self, end: &str) -> Result<Vec<Argument>, Error> {
        let mut all = Vec::new();
        self.tokens.enter()?;
        if self.tokens.next != Token::Mark(end) {
            while all.is_empty() || self.tokens.eat(",") {
                let first = self.argument()?;
                all.push(if self.tokens.eat("|") {
                    Argument::Pair(Box::new([first, self.argument()?]))
                } else {
                    first
                });
            }
        }
        self.tokens.leave();
        self.tokens.expect(end).map(|()| all)
    }

    pub(super) fn argument(&mut self) -> Result<Argument, Error> {
        if self.tokens.eat("{") {
            return self.arguments("}").map(Argument::Vector);
        } else if self.mnemonic == "call" && self.tokens.eat("(") {
            return self.arguments(")").map(Argument::List);
        } else if self.tokens.eat("[") {
            return Ok(match <[Argument; 1]>::try_from(self.arguments("]")?) {
                Ok([Argument::Sum(base, offset)]) => Argument::Address(base, offset),
                Ok([base]) => Argument::Address(Box::new(base), 0),
                Err(parts) => Argument::Sampled(parts),
            });
        }
        let mut ahead = self.tokens.clone();
        let sign = ahead.take(|token| if let Token::Mark(sign @ ("!" | "-")) = token { Some(sign) } else { None });
        let name = match ahead.advance() {
            Token::Word(name) if name != "WARP_SZ" => name,
            _ => {
                return Ok(match self.tokens.constant()? {
                    Constant::Integer(bits, _) => Argument::Integer(bits),
                    Constant::Single(bits) => Argument::Single(bits),
                    Constant::Double(value) => Argument::Double(value),
                });
            }
        };
        self.tokens = ahead;
        let (named, suffix) = (self.named(name)?, self.tokens.dotted());
        if self.tokens.eat("[") {
            self.arguments("]")?;
            return Ok(Argument::Unsupported("an element of an array as an operand".into()));
        }
        Ok(match (named, sign, suffix, self.tokens.offset()?) {
            (Argument::Register(flag, Type::Pred), Some("!"), None, 0) => Argument::Not(flag),
            (Argument::Symbol(base, space, _), None, None, offset) => Argument::Symbol(base, space, offset),
            (Argument::Parameter(number, _), None, None, offset) => Argument::Parameter(number, offset),
            (Argument::Special(name), None, Some(axis), 0) => Argument::Special(format!("{name}.{axis}").into()),
            (Argument::Vector(elements), None, Some(axis), 0) => {
                let index = ["xyzw", "rgba"].into_iter().find_map(|names| names.find(axis).filter(|_| axis.len() == 1));
                let element = index.and_then(|index| elements.into_iter().nth(index));
                element.ok_or_else(|| self.tokens.error(format!("`{name}` has no element `.{axis}`")))?
            }
            (named, None, None, 0) => named,
            (named, None, None, offset) => Argument::Sum(Box::new(named), offset),
            (named, _, selector, _) => {
                Argument::Selected(Box::new(named), selector.unwrap_or("").into(), sign.is_some())
            }
        })
    }

    pub(super) fn named(&mut self, name: &'a str) -> Result<Argument, Error> {
        let (id, ty, vector, number) = match self.scopes.find(name) {
            Some((Binding::Registers { id, ty, vector, .. }, number)) => (id, ty, vector, number),
            Some((Binding::Other(argument), _)) => return Ok(argument),
            None => return Ok(self.outside(name)),
        };
        let each = if ty == Type::B128 { 2 } else { 1 };
        let first = match self.registers.get(&(id, number)) {
            Some(&first) => first,
            None => {
                let first = self.allocate(ty.width(), (each * vector).into())?[0];
                *self.registers.entry((id, number)).or_insert(first)
            }
        };
        let element = |index| Argument::Register(Register(first.0 + each * index), ty);
        Ok(if vector == 1 { element(0) } else { Argument::Vector((0..vector).map(element).collect()) })
    }

    /// A name that the function does not declare.
    fn outside(&mut self, name: &'a str) -> Argument {
        let Some(&symbol) = self.unit.names.get(name) else {
            return match name {
                "_" => Argument::Sink,
                _ if special::exists(name) => Argument::Special(name.into()),
                _ => Argument::Label(self.scopes.refer(name, self.tokens.position.line)),
            };
        };
        self.body.used.push(symbol);
        match &self.unit.symbols[symbol as usize].meaning {
            Meaning::Variable(it) => self.variable(symbol, it),
            Meaning::Function(_) => {
                self.body.address_taken.extend(Some(symbol).filter(|_| self.mnemonic != "call"));
                Argument::Symbol(self.address(symbol), Space::Generic, 0)
            }
        }
    }

    pub(super) fn variable(&self, symbol: u32, declaration: &Declaration) -> Argument {
        match (declaration.space, declaration.ty) {
            (_, None) => Argument::Unsupported("a reference to a texture or a surface".into()),
            (Some(space @ (StateSpace::Global | StateSpace::Const | StateSpace::Shared)), _) => {
                Argument::Symbol(self.address(symbol), space.space(), 0)
            }
            _ => Argument::Unsupported("a register or a local variable outside every function".into()),
        }
    }

    fn address(&self, symbol: u32) -> Operand {
        self.addresses.get(symbol as usize).copied().unwrap_or(Operand::Constant(0))
    }
}
