package dev.ratelimit.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChangeType;
import japicmp.model.JApiMethod;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Lists what would break an application that was written against an earlier API. japicmp finds what no longer links or
 * compiles. Further rules find the additions that break an implementation, a switch, a pattern or an annotation's use.
 * An interface that applications only call may gain abstract methods.
 */
final class BreakingChanges {

    /** What japicmp reports although a caller does not notice it. */
    private static final Set<JApiCompatibilityChangeType> BREAK_ONLY_IMPLEMENTATIONS = Set.of(
            JApiCompatibilityChangeType.METHOD_ADDED_TO_INTERFACE,
            JApiCompatibilityChangeType.METHOD_NOW_ABSTRACT,
            JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE);

    private BreakingChanges() {}

    /** @param implemented the names of the interfaces that applications implement */
    static List<String> between(Path oldJar, Path newJar, Set<String> implemented)
            throws IOException, ClassNotFoundException {
        List<JApiClass> types = compare(oldJar, newJar);
        assertThat(types).as("the public types of %s", oldJar).isNotEmpty();
        List<String> changes = new ArrayList<>();
        try (URLClassLoader before = loader(oldJar);
                URLClassLoader after = loader(newJar)) {
            for (JApiClass type : types) {
                String name = type.getFullyQualifiedName();
                Class<?> old = before.loadClass(name);
                boolean onlyCalled = old.isInterface() && !old.isAnnotation() && !implemented.contains(name);
                Stream<String> found = incompatibilities(type, onlyCalled ? BREAK_ONLY_IMPLEMENTATIONS : Set.of());
                if (type.getChangeStatus() != JApiChangeStatus.REMOVED) {
                    Class<?> current = after.loadClass(name);
                    found = Stream.concat(found, losses(old, current));
                    if (!onlyCalled) {
                        found = Stream.concat(found, additions(old, current));
                    }
                }
                found.forEach(change -> changes.add(name + ": " + change));
            }
        }
        return changes;
    }

    /** The types that an application could use before. */
    private static List<JApiClass> compare(Path oldJar, Path newJar) {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
        options.setOldClassPath(classPath(oldJar));
        options.setNewClassPath(classPath(newJar));
        return new JarArchiveComparator(options)
                        .compare(new JApiCmpArchive(oldJar.toFile(), "old"), new JApiCmpArchive(newJar.toFile(), "new"))
                        .stream()
                        .filter(type -> type.getOldClass()
                                .filter(old -> Modifier.isPublic(old.getModifiers())
                                        || Modifier.isProtected(old.getModifiers()))
                                .isPresent())
                        .toList();
    }

    private static Stream<String> incompatibilities(JApiClass type, Set<JApiCompatibilityChangeType> harmless) {
        return Stream.of(
                        describe(type, "the type", harmless),
                        describe(type.getSuperclass(), "the superclass", harmless),
                        type.getInterfaces().stream()
                                .flatMap(each -> describe(each, each.getFullyQualifiedName(), harmless)),
                        type.getConstructors().stream().flatMap(each -> describe(each, "a constructor", harmless)),
                        type.getMethods().stream()
                                .filter(each -> !isNewAnnotationMember(type, each))
                                .flatMap(each -> describe(each, each.getName() + "()", harmless)),
                        type.getFields().stream().flatMap(each -> describe(each, each.getName(), harmless)))
                .flatMap(changes -> changes);
    }

    /** japicmp takes it for an abstract method even if it has a default, so {@link #mustNotGrow} judges it. */
    private static boolean isNewAnnotationMember(JApiClass type, JApiMethod method) {
        return method.getChangeStatus() == JApiChangeStatus.NEW
                && type.getNewClass().orElseThrow().isAnnotation();
    }

    private static Stream<String> describe(
            JApiCompatibility element, String name, Set<JApiCompatibilityChangeType> harmless) {
        return element.getCompatibilityChanges().stream()
                .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                .filter(change -> !harmless.contains(change.getType()))
                .map(change -> change.getType() + " " + name);
    }

    private static Stream<String> additions(Class<?> before, Class<?> after) {
        return without(mustNotGrow(after), mustNotGrow(before)).map(added -> "new " + added);
    }

    private static Stream<String> losses(Class<?> before, Class<?> after) {
        return without(mustStay(before), mustStay(after)).map(lost -> "changed or removed " + lost);
    }

    private static Stream<String> without(List<String> these, List<String> those) {
        return these.stream().filter(each -> !those.contains(each));
    }

    /** What an application has to implement, handle or supply in full. */
    private static List<String> mustNotGrow(Class<?> type) {
        if (type.isEnum()) {
            return Stream.of(type.getFields())
                    .filter(Field::isEnumConstant)
                    .map(constant -> "enum constant " + constant.getName())
                    .toList();
        }
        if (type.isRecord()) {
            return Stream.of(type.getRecordComponents())
                    .map(component -> "record component " + component.getName())
                    .toList();
        }
        String kind = type.isAnnotation() ? "annotation member without default " : "abstract method ";
        return Stream.of(type.getMethods())
                .filter(method -> Modifier.isAbstract(method.getModifiers()) && method.getDefaultValue() == null)
                .map(method -> kind + signature(method))
                .toList();
    }

    /** The type arguments of methods; and of an annotation, its defaults and its own annotations, such as retention. */
    private static List<String> mustStay(Class<?> type) {
        if (!type.isAnnotation()) {
            return Stream.of(type.getMethods())
                    .map(method -> "method " + method.getGenericReturnType().getTypeName() + " " + signature(method))
                    .toList();
        }
        return Stream.concat(
                        Stream.of(type.getDeclaredMethods())
                                .filter(member -> member.getDefaultValue() != null)
                                .map(member -> "default " + member.getName() + " = "
                                        + Arrays.deepToString(new Object[] {member.getDefaultValue()})),
                        Stream.of(type.getAnnotations()).map(Object::toString))
                .toList();
    }

    private static String signature(Method method) {
        return method.getName()
                + Stream.of(method.getGenericParameterTypes())
                        .map(Type::getTypeName)
                        .toList();
    }

    /** The jar comes first, so that it hides the current API, which is on the class path too. */
    private static List<String> classPath(Path jar) {
        return Stream.concat(
                        Stream.of(jar.toString()),
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator)))
                .toList();
    }

    private static URLClassLoader loader(Path jar) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String entry : classPath(jar)) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }
}
