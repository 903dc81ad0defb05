<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.cleat</groupId>
    <artifactId>cleat-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cleat-spark</artifactId>
  <description>Cleat's kernels on a Spark cluster</description>

  <properties>
    <cleat.internal>false</cleat.internal>
    <cleat.module>dev.cleat.spark</cleat.module>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.cleat</groupId>
      <artifactId>cleat-kernels</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Only the namespace cleat.spark needs it. -->
    <dependency>
      <groupId>dev.cleat</groupId>
      <artifactId>cleat-clj</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>4.3.0</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Spark's jars cannot be on the module path together. -->
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <legacyMode>true</legacyMode>
        </configuration>
      </plugin>
      <!-- The demo's cluster manager must not be found on a real cluster. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <excludes>
            <exclude>dev/cleat/spark/demo/**</exclude>
            <exclude>META-INF/services/**</exclude>
          </excludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-Xmx3g @jvm.options</argLine>
          <forkCount>1</forkCount>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
