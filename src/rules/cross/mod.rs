//! Rules across the objects of a scope.
