//! Computes the value of an expression that the loader has checked.

use std::ops::Range;

use super::functions::{self, PACKERS};
use super::{Arguments, FromValue, Parameter, Signature, Value, Words};
use crate::Ptr;
use crate::expr::{Binary, Expr, Form, Unary};

/// Bound a list that grows from step to step. The items of inner lists count.
const MAX_ITEMS: usize = 1 << 16;
const MAX_NESTING: usize = 8;

/// What an expression asks about: an adapter, a driver or a machine.
pub trait World {
    /// Why evaluation stopped. A string is a mistake in the expression.
    type Stop: From<String>;

    /// The value of one of the facts of the [`Words`].
    fn fact(&mut self, name: &str) -> Result<Value, Self::Stop>;

    /// Makes one of the calls of the [`Words`].
    fn call(&mut self, arguments: Arguments) -> Result<Value, Self::Stop>;
}

/// The part of a condition that is false.
#[derive(Debug)]
pub struct Untrue {
    /// Where it is in the text.
    pub span: Range<usize>,
    /// If it is a comparison: the operator, and the values on its left and right.
    pub sides: Option<(Binary, Value, Value)>,
}

/// The names in scope, and the world behind them.
pub struct Evaluator<'a, W> {
    words: &'static Words,
    parameters: &'a [Parameter],
    variables: Vec<(String, Value)>,
    /// What answers calls.
    pub world: W,
}

impl<'a, W: World> Evaluator<'a, W> {
    /// Starts with no variables. A parameter is computed when it is first used.
    pub fn new(words: &'static Words, parameters: &'a [Parameter], world: W) -> Self {
        Self { words, parameters, variables: Vec::new(), world }
    }

    /// Names a value, or with several names the items of a list.
    pub fn assign(&mut self, names: &[String], value: Value) -> Result<(), String> {
        let values = if names.len() == 1 { vec![value] } else { Vec::from_value(value)? };
        if values.len() != names.len() {
            return Err(format!("{} names take a list of {} items apart", names.len(), values.len()));
        }
        self.variables.extend(names.iter().cloned().zip(values));
        Ok(())
    }

    /// Evaluates a condition, and if it is false says which part is.
    pub fn test(&mut self, expr: &Expr) -> Result<Option<Untrue>, W::Stop> {
        use Binary::{And, Eq, Ge, Gt, In, Le, Lt, Ne};
        let (holds, sides) = match &expr.form {
            Form::Binary(And, left, right) => {
                return self.test(left)?.map_or_else(|| self.test(right), |untrue| Ok(Some(untrue)));
            }
            Form::Binary(op @ (Eq | Ne | Lt | Le | Gt | Ge | In), left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                (bool::from_value(operate(*op, &left, &right)?)?, Some((*op, left, right)))
            }
            _ => (self.get(expr)?, None),
        };
        Ok((!holds).then(|| Untrue { span: expr.span.clone(), sides }))
    }

    fn get<T: FromValue>(&mut self, expr: &Expr) -> Result<T, W::Stop> {
        Ok(T::from_value(self.value(expr)?)?)
    }

    /// Evaluates an expression, from left to right.
    pub fn value(&mut self, expr: &Expr) -> Result<Value, W::Stop> {
        Ok(match &expr.form {
            Form::Int(value) => Value::Int(*value),
            Form::Bool(value) => Value::Bool(*value),
            Form::Null => Value::Null,
            Form::Str(text) => Value::Str(text.clone()),
            Form::Name(name) => self.name(name)?,
            Form::List(items) => bounded(self.list(items)?)?,
            Form::Field(record, field) => self.value(record)?.field(field)?,
            Form::Index(list, index) => item(&self.value(list)?, self.get(index)?)?,
            Form::Call(name, positional, named) => self.call(name, positional, named)?,
            Form::Each(..) => return Err("`for` belongs in `all` or `any`".to_owned().into()),
            Form::Unary(Unary::Not, operand) => Value::Bool(!self.get::<bool>(operand)?),
            Form::Unary(Unary::Negate, operand) => Value::Int(self.get::<i128>(operand)?.saturating_neg()),
            Form::Unary(Unary::Complement, operand) => Value::Int(!self.get::<i128>(operand)?),
            Form::Binary(Binary::And, left, right) => Value::Bool(self.get(left)? && self.get(right)?),
            Form::Binary(Binary::Or, left, right) => Value::Bool(self.get(left)? || self.get(right)?),
            Form::Binary(op, left, right) => operate(*op, &self.value(left)?, &self.value(right)?)?,
            Form::If(parts) => {
                let chosen = if self.get(&parts[0])? { &parts[1] } else { &parts[2] };
                self.value(chosen)?
            }
        })
    }

    fn list(&mut self, items: &[Expr]) -> Result<Value, W::Stop> {
        items.iter().map(|item| self.value(item)).collect()
    }

    fn name(&mut self, name: &str) -> Result<Value, W::Stop> {
        if let Some((_, value)) = self.variables.iter().rfind(|(known, _)| known == name) {
            return Ok(value.clone());
        }
        let Some(parameter) = self.parameters.iter().find(|parameter| parameter.name == name) else {
            return self.words.constant(name).map_or_else(|| self.world.fact(name), |value| Ok(value.clone()));
        };
        // The value `device` of a `for` means the constant, whatever the steps have since named so.
        let scope = (std::mem::take(&mut self.parameters), std::mem::take(&mut self.variables));
        let value = self.value(&parameter.value);
        (self.parameters, self.variables) = scope;
        let value = value?;
        self.variables.insert(0, (name.to_owned(), value.clone()));
        Ok(value)
    }

    fn call(&mut self, name: &str, positional: &[Expr], named: &[(String, Expr)]) -> Result<Value, W::Stop> {
        if let [Expr { form: Form::Each(body, variable, list), .. }] = positional {
            let decisive = name == "any";
            for item in self.get::<Vec<Value>>(list)? {
                self.variables.push((variable.clone(), item));
                let holds = self.get::<bool>(body);
                self.variables.pop();
                if holds? == decisive {
                    return Ok(Value::Bool(decisive));
                }
            }
            Ok(Value::Bool(!decisive))
        } else if PACKERS.contains(&name) {
            Ok(functions::pack(name, self.list(positional)?)?)
        } else if let Some(function) = functions::function(name) {
            Ok(functions::apply(self.bind(function, positional, named)?)?)
        } else {
            let arguments = self.arguments(name, positional, named)?;
            self.world.call(arguments)
        }
    }

    /// Evaluates the arguments of a call to the world, and does not make the call.
    pub fn arguments(
        &mut self,
        name: &str,
        positional: &[Expr],
        named: &[(String, Expr)],
    ) -> Result<Arguments, W::Stop> {
        let signature = self.words.call(name).ok_or_else(|| format!("there is no call `{name}`"))?;
        self.bind(signature, positional, named)
    }

    fn bind(
        &mut self,
        signature: &'static Signature,
        positional: &[Expr],
        named: &[(String, Expr)],
    ) -> Result<Arguments, W::Stop> {
        let mut values = positional.iter().map(|expr| self.value(expr)).collect::<Result<Vec<_>, _>>()?;
        values.resize(signature.params.len(), if signature.foreign { Value::Nothing } else { Value::Null });
        for (name, expr) in named {
            let index = signature.params.iter().position(|(param, _)| param == name);
            values[index.ok_or_else(|| format!("{signature} has no `{name}`"))?] = self.value(expr)?;
        }
        Ok(Arguments::new(signature, values))
    }
}

fn bounded(list: Value) -> Result<Value, String> {
    fn count(value: &Value, room: usize) -> Option<usize> {
        let Value::List(items) = value else { return Some(0) };
        let room = room.checked_sub(1)?;
        items.iter().map(|item| Some(1 + count(item, room)?)).sum()
    }
    match count(&list, MAX_NESTING) {
        Some(..=MAX_ITEMS) => Ok(list),
        _ => Err(format!("the list is past the limits of {MAX_ITEMS} items and {MAX_NESTING} levels")),
    }
}

fn item(list: &Value, index: usize) -> Result<Value, String> {
    let found = match list {
        Value::List(items) => items.get(index).cloned(),
        Value::Bytes(bytes) => bytes.get(index).map(|&byte| Value::Int(byte.into())),
        _ => None,
    };
    found.ok_or_else(|| format!("{list} has no item {index}"))
}

fn operate(op: Binary, left: &Value, right: &Value) -> Result<Value, String> {
    use Binary::{Add, BitAnd, Eq, Ge, Gt, In, Le, Lt, Ne, Rem, Sub};
    use Value::{Bool, Bytes, Int, List, Null, Pointer};
    Ok(match (op, left, right) {
        (Eq | Ne, ..) => Bool(left.equals(right)? == (op == Eq)),
        (In, _, List(items)) => Bool(items.iter().try_fold(false, |found, i| left.equals(i).map(|e| found || e))?),
        (Lt | Le | Gt | Ge, Int(a), Int(b)) => Bool(op.apply(*a, *b) != 0),
        (Lt | Le | Gt | Ge, Pointer(a), Pointer(b)) => Bool(op.apply((*a).into(), (*b).into()) != 0),
        (Add | Sub, Pointer(_) | Null, Int(offset)) => {
            let address = op.apply(Ptr::from_value(left.clone())?.raw().into(), *offset);
            Pointer(address.try_into().map_err(|_| format!("{offset} bytes from {left} is not an address"))?)
        }
        (Sub, Pointer(a), Pointer(b)) => Int(op.apply((*a).into(), (*b).into())),
        (Rem | BitAnd, Pointer(a), Int(b)) => Int(op.apply((*a).into(), *b)),
        (Add, Bytes(a), Bytes(b)) => {
            functions::within_limit(a.len() + b.len())?;
            [&a[..], &b[..]].concat().into()
        }
        (Add, List(a), List(b)) => bounded(List([&a[..], &b[..]].concat()))?,
        (_, Int(a), Int(b)) if op != In => Int(op.apply(*a, *b)),
        _ => return Err(format!("this operator does not take {} and {}", left.ty(), right.ty())),
    })
}
