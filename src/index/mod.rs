//! Small owned facts about the objects of a scope.
