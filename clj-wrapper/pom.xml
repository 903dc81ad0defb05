<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.cleat</groupId>
    <artifactId>cleat-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cleat-clj</artifactId>
  <description>Cleat for Clojure</description>

  <properties>
    <cleat.internal>false</cleat.internal>
    <cleat.module>dev.cleat.clj</cleat.module>
    <!-- Most of the code that these tests load runs once, and does not repay the optimizing compiler. -->
    <test.options>-XX:TieredStopAtLevel=1</test.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.cleat</groupId>
      <artifactId>cleat-kernels</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.clojure</groupId>
      <artifactId>clojure</artifactId>
      <version>1.12.8</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The Java classes are internal to the Clojure namespaces. -->
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <skip>true</skip>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
