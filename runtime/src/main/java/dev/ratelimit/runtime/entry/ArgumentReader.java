package dev.ratelimit.runtime.entry;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a value from a call's arguments. A null or an empty {@link Optional} on the way means that it is missing. */
final class ArgumentReader {

    private final MethodSpec.Path path;
    private final List<AccessibleObject> members;

    ArgumentReader(MethodSpec.Path path) {
        this.path = path;
        this.members = path.members().stream().map(ArgumentReader::find).toList();
    }

    String written() {
        return path.written();
    }

    @Nullable
    Object read(@Nullable Object[] arguments) {
        Object value = unwrap(arguments[path.parameter()]);
        try {
            for (int i = 0; i < members.size() && value != null; i++) {
                AccessibleObject member = members.get(i);
                value = unwrap(member instanceof Field field ? field.get(value) : ((Method) member).invoke(value));
            }
        } catch (ReflectiveOperationException getterThrew) {
            // A getter that trips over a half-filled request body must not turn the limit into a 500.
            return null;
        }
        return value;
    }

    private static @Nullable Object unwrap(@Nullable Object value) {
        return value instanceof Optional<?> optional ? optional.orElse(null) : value;
    }

    private static AccessibleObject find(MethodSpec.Accessor member) {
        try {
            Class<?> type = Class.forName(
                    member.declaringClass(), false, Thread.currentThread().getContextClassLoader());
            AccessibleObject found =
                    member.field() ? type.getDeclaredField(member.name()) : type.getDeclaredMethod(member.name());
            found.setAccessible(true);
            return found;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot read " + member, e);
        }
    }
}
