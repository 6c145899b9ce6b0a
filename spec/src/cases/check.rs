//! Finds unknown names, wrong arguments and mixed types before a case runs.

use super::functions::{FUNCTIONS, PACKERS, QUANTIFIERS, function};
use super::language::{ANY, BOOL, BYTES, INT, Kind, NOTHING, NULL, POINTER, STR, Type};
use super::{Action, Parameter, Signature, Words};
use crate::expr::{Binary, Expr, Form, Mistake, Unary};
use crate::text::suggest;

pub(super) fn is_function(name: &str) -> bool {
    PACKERS.contains(&name) || QUANTIFIERS.contains(&name) || function(name).is_some()
}

/// The types of the names in scope.
pub(super) struct Checker<'a> {
    words: &'a Words,
    parameters: &'a [Parameter],
    variables: Vec<(&'a str, Type)>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(words: &'a Words, parameters: &'a [Parameter]) -> Self {
        Self { words, parameters, variables: Vec::new() }
    }

    pub(super) fn step(&mut self, action: &'a Action) -> Result<(), Mistake> {
        match action {
            Action::Call(call, _) => self.any(call).map(drop),
            Action::Assert(condition) => self.expect(condition, BOOL),
            Action::ExpectFinding(_) => Ok(()),
            Action::Let(names, expr) => {
                let ty = if names.len() == 1 { self.value(expr)? } else { self.item(expr)? };
                self.variables.extend(names.iter().map(|name| (name.as_str(), ty)));
                Ok(())
            }
        }
    }

    pub(super) fn expect(&mut self, expr: &'a Expr, wanted: Type) -> Result<(), Mistake> {
        match self.value(expr)? {
            found if found.fits(wanted) => Ok(()),
            found => Err(Mistake::new(expr.span.start, format!("expected {wanted}, found {found}"))),
        }
    }

    pub(super) fn value(&mut self, expr: &'a Expr) -> Result<Type, Mistake> {
        match self.any(expr)? {
            NOTHING => Err(Mistake::new(expr.span.start, "this call gives no value")),
            ty => Ok(ty),
        }
    }

    fn item(&mut self, list: &'a Expr) -> Result<Type, Mistake> {
        let ty = self.value(list)?;
        ty.item().ok_or_else(|| Mistake::new(list.span.start, format!("expected a list, found {ty}")))
    }

    fn any(&mut self, expr: &'a Expr) -> Result<Type, Mistake> {
        let here = |message: String| Mistake::new(expr.span.start, message);
        Ok(match &expr.form {
            Form::Int(_) => INT,
            Form::Bool(_) => BOOL,
            Form::Null => NULL,
            Form::Str(_) => STR,
            Form::Name(name) => self.name(name).map_err(here)?,
            Form::List(items) => {
                let types = items.iter().map(|item| self.value(item)).collect::<Result<Vec<_>, _>>()?;
                types.into_iter().reduce(Type::join).unwrap_or(ANY).list()
            }
            Form::Field(record, name) => field(self.value(record)?, name)
                .map_err(|message| Mistake::new(expr.span.end.saturating_sub(name.len()), message))?,
            Form::Index(list, index) => {
                let ty = self.value(list)?;
                self.expect(index, INT)?;
                if ty == BYTES { INT } else { ty.item().ok_or_else(|| here(format!("{ty} has no items")))? }
            }
            Form::Call(name, positional, named) => self.call(expr, name, positional, named)?,
            Form::Each(..) => return Err(here("`for` belongs in `all` or `any`".into())),
            Form::Unary(op, operand) => {
                let ty = if *op == Unary::Not { BOOL } else { INT };
                self.expect(operand, ty)?;
                ty
            }
            Form::Binary(op, left, right) => operate(*op, self.value(left)?, self.value(right)?).map_err(here)?,
            Form::If(parts) => {
                self.expect(&parts[0], BOOL)?;
                self.value(&parts[1])?.join(self.value(&parts[2])?)
            }
        })
    }

    fn name(&self, name: &str) -> Result<Type, String> {
        let facts = self.words.facts.iter();
        if let Some((_, ty)) = self.variables.iter().rfind(|(known, _)| *known == name) {
            Ok(*ty)
        } else if let Some(parameter) = self.parameters.iter().find(|parameter| parameter.name == name) {
            let ty = Checker::new(self.words, &[]).value(&parameter.value);
            ty.map_err(|mistake| format!("a value of `{name}` cannot be used here: {}", mistake.message))
        } else if let Some(value) = self.words.constant(name) {
            Ok(value.ty())
        } else if let Some((_, ty)) = facts.clone().find(|(known, _)| *known == name) {
            Ok(*ty)
        } else {
            let known = (self.variables.iter().chain(facts).map(|(name, _)| *name))
                .chain(self.parameters.iter().map(|parameter| parameter.name.as_str()))
                .chain(self.words.constants.iter().map(|(name, _)| *name));
            Err(format!("unknown name `{name}`{}", suggest(name, known)))
        }
    }

    fn call(
        &mut self,
        call: &Expr,
        name: &str,
        positional: &'a [Expr],
        named: &'a [(String, Expr)],
    ) -> Result<Type, Mistake> {
        let here = |message: String| Mistake::new(call.span.start, message);
        if QUANTIFIERS.contains(&name) {
            let [Expr { form: Form::Each(body, variable, list), .. }] = positional else {
                return Err(here(format!("write `{name}(condition for x in list)`")));
            };
            let item = self.item(list)?;
            self.variables.push((variable, item));
            self.expect(body, BOOL)?;
            self.variables.pop();
            return Ok(BOOL);
        }
        if PACKERS.contains(&name) {
            if !named.is_empty() {
                return Err(here(format!("`{name}` has no named arguments")));
            }
            return positional.iter().try_for_each(|item| self.expect(item, INT)).map(|()| BYTES);
        }
        let Some(signature) = function(name).or_else(|| self.words.call(name)) else {
            let known = FUNCTIONS.iter().chain(self.words.calls).map(|signature| signature.name);
            let known = known.chain(PACKERS).chain(QUANTIFIERS).chain(["expect_finding"]);
            return Err(here(format!("unknown call `{name}`{}", suggest(name, known.filter(|known| *known != name)))));
        };
        let types = self.arguments(call, signature, positional, named)?;
        let is_sequence = |ty: Type| ty == BYTES || ty.item().is_some();
        match name {
            "slice" | "reverse" if is_sequence(types[0]) => Ok(types[0]),
            "len" if is_sequence(types[0]) || types[0] == STR => Ok(INT),
            "slice" | "reverse" | "len" => Err(here(format!("`{name}` takes bytes or a list, not {}", types[0]))),
            _ => Ok(signature.gives),
        }
    }

    /// The types of the arguments, in the order of the parameters.
    fn arguments(
        &mut self,
        call: &Expr,
        signature: &Signature,
        positional: &'a [Expr],
        named: &'a [(String, Expr)],
    ) -> Result<Vec<Type>, Mistake> {
        let params = signature.params;
        if let Some(extra) = positional.get(params.len()) {
            return Err(Mistake::new(extra.span.start, format!("too many arguments for `{signature}`")));
        }
        let mut given: Vec<_> = (0..params.len()).map(|index| positional.get(index)).collect();
        for (name, expr) in named {
            let Some(index) = params.iter().position(|(param, _)| param == name) else {
                let hint = suggest(name, params.iter().map(|(param, _)| *param));
                return Err(Mistake::new(expr.span.start, format!("`{}` has no `{name}`{hint}", signature.name)));
            };
            if given[index].replace(expr).is_some() {
                return Err(Mistake::new(expr.span.start, format!("`{name}` is given twice")));
            }
        }
        if let Some(index) = given[..signature.required].iter().position(Option::is_none) {
            return Err(Mistake::new(call.span.start, format!("`{signature}` is missing `{}`", params[index].0)));
        }
        let mut types = Vec::new();
        for (index, (expr, &(param, wanted))) in given.into_iter().zip(params).enumerate() {
            let found = expr.map_or(Ok(NULL), |expr| self.value(expr))?;
            let nullable = index >= signature.required || (signature.foreign && wanted != INT);
            if !(found.fits(wanted) || (found == NULL && nullable)) {
                let message = format!("`{param}` of `{signature}`: expected {wanted}, found {found}");
                return Err(Mistake::new(expr.unwrap_or(call).span.start, message));
            }
            types.push(found);
        }
        Ok(types)
    }
}

fn field(record: Type, name: &str) -> Result<Type, String> {
    let fields = match record {
        ANY => return Ok(ANY),
        Type { kind: Kind::Record(fields), lists: 0 } => fields,
        _ => return Err(format!("{record} has no fields")),
    };
    let unknown = || format!("unknown field `{name}`{}", suggest(name, fields.iter().map(|(field, _)| *field)));
    fields.iter().find(|(field, _)| *field == name).map(|(_, ty)| *ty).ok_or_else(unknown)
}

fn operate(op: Binary, left: Type, right: Type) -> Result<Type, String> {
    use Binary::{Add, And, BitAnd, Eq, Ge, Gt, In, Le, Lt, Ne, Or, Rem, Sub};
    let are = |a: Type, b: Type| left.fits(a) && right.fits(b);
    let ty = match op {
        Eq | Ne => return left.fits(right).then_some(BOOL).ok_or(format!("cannot compare {left} with {right}")),
        And | Or => are(BOOL, BOOL).then_some(BOOL),
        In => right.item().filter(|item| item.fits(left)).map(|_| BOOL),
        Lt | Le | Gt | Ge => (are(INT, INT) || are(POINTER, POINTER)).then_some(BOOL),
        Add | Sub if left == ANY || right == ANY => Some(ANY),
        Add | Sub if are(POINTER, INT) => Some(POINTER),
        Add if are(BYTES, BYTES) || are(ANY.list(), ANY.list()) => Some(left.join(right)),
        Sub if are(POINTER, POINTER) => Some(INT),
        Rem | BitAnd if are(POINTER, INT) => Some(INT),
        _ => are(INT, INT).then_some(INT),
    };
    ty.ok_or_else(|| format!("this operator does not take {left} and {right}"))
}
