<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.ratelimit</groupId>
  <artifactId>quarkus-rate-limit-parent</artifactId>
  <version>1.0.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <name>Quarkus Rate Limit - Parent</name>
  <description>Exact per-caller and global rate limits across a cluster</description>

  <modules>
    <module>runtime</module>
    <module>runtime/dev</module>
    <module>deployment</module>
    <module>integration-tests</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
    <maven.compiler.parameters>true</maven.compiler.parameters>

    <quarkus.version>3.33.2</quarkus.version>
    <quarkus.bom.group>io.quarkus</quarkus.bom.group>
    <!-- The Quarkus BOM pins infinispan-commons but not infinispan-core. InfinispanVersions says which versions work. -->
    <infinispan.version>16.0.9</infinispan.version>
    <jspecify.version>1.0.0</jspecify.version>
    <assertj.version>3.27.7</assertj.version>
    <archunit.version>1.4.1</archunit.version>
    <!-- The last Error Prone that runs on Java 17. -->
    <errorprone.version>2.42.0</errorprone.version>
    <nullaway.version>0.13.2</nullaway.version>
    <surefire.version>3.5.4</surefire.version>

    <!-- A module names the test classes that only the profile `slow` runs. -Dtest runs a class with or without it. -->
    <slow.tests>none</slow.tests>
    <included.tests>Test*, *Test, *Tests, *TestCase</included.tests>
    <excluded.tests>${slow.tests}</excluded.tests>
    <skip.fast.its>false</skip.fast.its>
    <skip.slow.its>true</skip.slow.its>

    <errorprone.flags>-Xplugin:ErrorProne -XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/target/generated-.* -Xep:FutureReturnValueIgnored:OFF -Xep:MissingSummary:OFF</errorprone.flags>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>${quarkus.bom.group}</groupId>
        <artifactId>quarkus-bom</artifactId>
        <version>${quarkus.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>dev.ratelimit</groupId>
        <artifactId>quarkus-rate-limit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ratelimit</groupId>
        <artifactId>quarkus-rate-limit-dev</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ratelimit</groupId>
        <artifactId>quarkus-rate-limit-deployment</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.infinispan</groupId>
        <artifactId>infinispan-core</artifactId>
        <version>${infinispan.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jspecify</groupId>
        <artifactId>jspecify</artifactId>
        <version>${jspecify.version}</version>
      </dependency>
      <dependency>
        <groupId>com.tngtech.archunit</groupId>
        <artifactId>archunit</artifactId>
        <version>${archunit.version}</version>
      </dependency>
      <dependency>
        <groupId>org.assertj</groupId>
        <artifactId>assertj-core</artifactId>
        <version>${assertj.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>io.quarkus</groupId>
          <artifactId>quarkus-maven-plugin</artifactId>
          <version>${quarkus.version}</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <version>3.3.1</version>
          <executions>
            <execution>
              <goals>
                <goal>jar-no-fork</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.12.0</version>
          <configuration>
            <doclint>all,-missing</doclint>
            <quiet>true</quiet>
            <detectOfflineLinks>false</detectOfflineLinks>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>jar</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.4.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
          <configuration>
            <compilerArgs>
              <arg>-XDcompilePolicy=simple</arg>
              <arg>--should-stop=ifError=FLOW</arg>
              <arg>${errorprone.flags} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.ratelimit</arg>
            </compilerArgs>
            <annotationProcessorPaths>
              <path>
                <groupId>com.google.errorprone</groupId>
                <artifactId>error_prone_core</artifactId>
                <version>${errorprone.version}</version>
              </path>
              <path>
                <groupId>com.uber.nullaway</groupId>
                <artifactId>nullaway</artifactId>
                <version>${nullaway.version}</version>
              </path>
            </annotationProcessorPaths>
          </configuration>
          <executions>
            <execution>
              <id>default-testCompile</id>
              <configuration>
                <compilerArgs combine.self="override">
                  <arg>-XDcompilePolicy=simple</arg>
                  <arg>--should-stop=ifError=FLOW</arg>
                  <arg>${errorprone.flags} -Xep:NullAway:OFF</arg>
                </compilerArgs>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>${surefire.version}</version>
          <configuration>
            <!-- Tests are short-lived, so the optimizing compiler only takes a core from them. Loading classes is to start no collection. -->
            <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:MetaspaceSize=512m -Xmx3g</argLine>
            <includes>
              <include>${included.tests}</include>
            </includes>
            <excludes>
              <exclude>**/*$*</exclude>
              <exclude>${excluded.tests}</exclude>
            </excludes>
            <systemPropertyVariables>
              <java.util.logging.manager>org.jboss.logmanager.LogManager</java.util.logging.manager>
              <maven.home>${maven.home}</maven.home>
              <quarkus.http.host>127.0.0.1</quarkus.http.host>
              <quarkus.http.test-host>127.0.0.1</quarkus.http.test-host>
              <quarkus.devservices.enabled>false</quarkus.devservices.enabled>
              <quarkus.analytics.disabled>true</quarkus.analytics.disabled>
            </systemPropertyVariables>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.5.0</version>
        <configuration>
          <java>
            <palantirJavaFormat>
              <version>2.89.0</version>
            </palantirJavaFormat>
          </java>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>check</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- `mvn -q -Pdemo` builds without tests, and the demo module's profile of the same name plays. See docs/demo.md. -->
    <profile>
      <id>demo</id>
      <properties>
        <maven.test.skip>true</maven.test.skip>
        <maven.source.skip>true</maven.source.skip>
        <maven.javadoc.skip>true</maven.javadoc.skip>
        <demo.progress>Building ${project.artifactId}${line.separator}</demo.progress>
      </properties>
      <build>
        <defaultGoal>package</defaultGoal>
        <plugins>
          <!-- With -q, Maven prints nothing of its own. This prints a line for each module. -->
          <plugin>
            <artifactId>maven-help-plugin</artifactId>
            <version>3.5.1</version>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>evaluate</goal>
                </goals>
                <configuration>
                  <expression>demo.progress</expression>
                  <forceStdout>true</forceStdout>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Only applications use the newer Quarkus, so the profile of this name in integration-tests turns tests on again. -->
    <profile>
      <id>newest-quarkus</id>
      <properties>
        <maven.test.skip>true</maven.test.skip>
      </properties>
    </profile>
    <!-- `mvn -Pbench` builds without tests, and the benchmarks module's profile of the same name measures. -->
    <profile>
      <id>bench</id>
      <properties>
        <maven.test.skip>true</maven.test.skip>
        <maven.javadoc.skip>true</maven.javadoc.skip>
      </properties>
      <build>
        <defaultGoal>package</defaultGoal>
      </build>
    </profile>
    <!-- Runs the tests that `mvn verify` leaves out, and no others. See integration-tests/README.md. -->
    <profile>
      <id>slow</id>
      <properties>
        <included.tests>${slow.tests}</included.tests>
        <excluded.tests>none</excluded.tests>
        <skip.fast.its>true</skip.fast.its>
        <skip.slow.its>false</skip.slow.its>
      </properties>
    </profile>
  </profiles>
</project>
