//! Reads a function's body into statements whose names have been looked up.

use rustc_hash::FxHashMap;

use super::declaration::{self, Declaration};
use super::scopes::{Binding, Label, Passed, Scopes};
use super::tokens::{Token, Tokens};
use super::unit::{Index, Signature};
use super::{Argument, Error, StateSpace, Type, instructions};
use crate::ir::{Function, Guard, Location, Operand, Register, Space, Width};

const MAX_REGISTERS: u64 = 1 << 22;
/// The newest version of the ISA whose every mnemonic is known here.
const KNOWN_VERSION: (u32, u32) = (9, 0);

pub(super) struct Statement<'a> {
    /// It is empty if the statement has been taken out.
    pub mnemonic: &'a str,
    pub modifiers: Vec<&'a str>,
    pub arguments: Vec<Argument>,
    pub guard: Option<Guard>,
    pub location: Location,
}

#[derive(Default)]
pub(super) struct Body<'a> {
    /// It has the registers, and no instruction yet.
    pub function: Function,
    pub statements: Vec<Statement<'a>>,
    pub labels: Vec<Label>,
    pub passed: Vec<Passed>,
    pub inputs: Vec<Argument>,
    pub outputs: Vec<Argument>,
    /// The variables in local memory, each with the register that is to hold its address.
    pub locals: Vec<(Register, Declaration)>,
    /// The variables that outlast a call.
    pub variables: Vec<Declaration>,
    pub used: Vec<u32>,
    pub address_taken: Vec<u32>,
}

pub(super) struct Reader<'a> {
    pub unit: &'a Index,
    /// The address of each of the unit's symbols, once it has been linked.
    pub addresses: &'a [Operand],
    pub tokens: Tokens<'a>,
    pub scopes: Scopes<'a>,
    pub body: Body<'a>,
    /// The first register of each declaration and number in its range.
    pub registers: FxHashMap<(u32, u32), Register>,
    /// The mnemonic of the statement that is being read.
    pub mnemonic: &'a str,
    declarations: u32,
    first_variable: u32,
    /// The file and line to show, now and for each place that `.loc` has named.
    source: (u32, u32),
    sources: FxHashMap<[u32; 3], (u32, u32)>,
}

impl<'a> Body<'a> {
    pub(super) fn parse(
        unit: &'a Index,
        signature: &'a Signature,
        first_variable: u32,
        addresses: &'a [Operand],
    ) -> Result<Self, Error> {
        let tokens = Tokens::at(&unit.text, signature.body.expect("only a function with a body is read"));
        let (scopes, body, registers, mnemonic, declarations, source, sources) = Default::default();
        let mut reader = Reader {
            unit,
            addresses,
            tokens,
            scopes,
            body,
            registers,
            mnemonic,
            declarations,
            first_variable,
            source,
            sources,
        };
        reader.scopes.open();
        if let Some(kernel) = &signature.kernel {
            for (it, place) in signature.inputs.iter().zip(&kernel.parameters) {
                let address = Argument::Symbol(Operand::Constant(place.offset.into()), Space::Parameter, 0);
                reader.bind(&it.name, Binding::Other(address))?;
            }
        } else {
            reader.body.inputs = reader.formals(&signature.inputs)?;
            reader.body.outputs = reader.formals(&signature.outputs)?;
        }
        reader.block()?;
        reader.scopes.close()?;
        Ok(Self { labels: reader.scopes.labels, ..reader.body })
    }
}

impl<'a> Reader<'a> {
    fn formals(&mut self, declarations: &'a [Declaration]) -> Result<Vec<Argument>, Error> {
        declarations.iter().map(|it| self.declare(it.clone()).and_then(|()| self.named(&it.name))).collect()
    }

    fn block(&mut self) -> Result<(), Error> {
        self.tokens.expect("{")?;
        self.tokens.enter()?;
        self.scopes.open();
        while !self.tokens.eat("}") {
            match self.tokens.next {
                Token::Mark("{") => self.block()?,
                Token::Mark(";") => _ = self.tokens.advance(),
                Token::Dotted("loc") => self.source_line()?,
                Token::Dotted("pragma") => self.tokens.skip_past(";")?,
                Token::Dotted(name) if name == "extern" || declaration::starts(name) => {
                    self.tokens.eat_dotted("extern");
                    self.tokens.declarations()?.into_iter().try_for_each(|it| self.declare(it))?;
                }
                _ => self.statement()?,
            }
        }
        self.tokens.leave();
        self.scopes.close().map(drop)
    }

    fn bind(&mut self, name: &str, binding: Binding) -> Result<(), Error> {
        if self.scopes.bind(name, binding) {
            Ok(())
        } else {
            Err(self.tokens.error(format!("`{name}` is declared twice")))
        }
    }

    /// So many new registers, side by side.
    pub(super) fn allocate(&mut self, width: Width, count: u64) -> Result<Vec<Register>, Error> {
        if self.body.function.registers.len() as u64 + count > MAX_REGISTERS {
            return Err(self.tokens.too_large(format!("a function has more than {MAX_REGISTERS} registers")));
        }
        Ok((0..count).map(|_| self.body.function.register(width)).collect())
    }

    fn declare(&mut self, it: Declaration) -> Result<(), Error> {
        let name = it.name.clone();
        let argument = match (it.space, it.ty) {
            (None, Some(ty)) => {
                self.declarations += 1;
                let registers = Binding::Registers { id: self.declarations, ty, vector: it.vector, range: it.range };
                return self.bind(&name, registers);
            }
            (Some(StateSpace::Param), _) => {
                let registers =
                    self.allocate(if it.size <= 4 { Width::Word } else { Width::Wide }, it.size.div_ceil(8))?;
                let (size, align) = (it.size as u32, it.align as u32);
                self.body.passed.push(Passed { name: it.name, size, align, registers, address: None });
                Argument::Parameter(self.body.passed.len() as u32 - 1, 0)
            }
            (Some(StateSpace::Local), _) => {
                let address = self.allocate(Width::Wide, 1)?[0];
                self.body.locals.push((address, it));
                Argument::Symbol(address.into(), Space::Local, 0)
            }
            _ => {
                let argument = self.variable(self.first_variable + self.body.variables.len() as u32, &it);
                self.body.variables.push(it);
                argument
            }
        };
        self.bind(&name, Binding::Other(argument))
    }

    /// `.loc file line column`, and perhaps where that was inlined.
    fn source_line(&mut self) -> Result<(), Error> {
        let place = |tokens: &mut Tokens<'_>| Ok::<_, Error>([tokens.count()?, tokens.count()?, tokens.count()?]);
        self.tokens.advance();
        let own @ [file, line, _] = place(&mut self.tokens)?;
        self.source = (file, line);
        while self.tokens.eat(",") {
            if self.tokens.word()? != "inlined_at" {
                self.tokens.advance();
                self.tokens.offset()?;
                continue;
            }
            let caller = place(&mut self.tokens)?;
            if self.unit.files.get(&file).is_some_and(|path| super::is_library(path)) {
                self.source = self.sources.get(&caller).copied().unwrap_or((caller[0], caller[1]));
            }
        }
        self.sources.insert(own, self.source);
        Ok(())
    }

    fn statement(&mut self) -> Result<(), Error> {
        let location = Location { position: self.tokens.position.line, file: self.source.0, line: self.source.1 };
        let guard = match self.tokens.eat("@").then(|| self.argument()).transpose()? {
            None => None,
            Some(Argument::Register(flag, Type::Pred)) => Some(Guard(flag, true)),
            Some(Argument::Not(flag)) => Some(Guard(flag, false)),
            Some(_) => return Err(self.tokens.error("a guard must be a predicate register that has been declared")),
        };
        let mnemonic = self.tokens.word()?;
        if guard.is_none() && self.tokens.eat(":") {
            return self.label(mnemonic);
        } else if !instructions::exists(mnemonic) && self.unit.header.version <= KNOWN_VERSION {
            return Err(Error {
                line: location.position,
                ..self.tokens.error(format!("`{mnemonic}` is no instruction"))
            });
        }
        self.mnemonic = mnemonic;
        let modifiers = std::iter::from_fn(|| self.tokens.dotted()).collect();
        let arguments = self.arguments(";")?;
        self.body.statements.push(Statement { mnemonic, modifiers, arguments, guard, location });
        Ok(())
    }

    fn label(&mut self, name: &'a str) -> Result<(), Error> {
        let label = if self.tokens.eat_dotted("branchtargets") {
            let mut table = Vec::new();
            while table.is_empty() || self.tokens.eat(",") {
                table.push(self.scopes.refer(self.tokens.word()?, self.tokens.position.line));
            }
            Label::Table(table.into())
        } else if self.tokens.eat_dotted("calltargets") || self.tokens.eat_dotted("callprototype") {
            self.tokens.skip_past(";")?;
            Label::Prototype
        } else {
            Label::Statement(self.body.statements.len() as u32)
        };
        if self.scopes.define(name, label) {
            Ok(())
        } else {
            Err(self.tokens.error(format!("`{name}` is defined twice")))
        }
    }
}
